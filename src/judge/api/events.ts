import type {CoreV1Event} from '@kubernetes/client-node'
import {defineResource, type AsJson, type KubeObject, type Resource} from '../../model/kubernetes.js'
import {pick} from '../../model/trim.js'

export interface KubeEvent extends KubeObject, AsJson<Pick<CoreV1Event, (typeof KEPT)[number]>> {}

const KEPT = ['involvedObject', 'reason', 'message', 'lastTimestamp'] as const

export function eventsWhere(fieldSelector: string): Resource<KubeEvent> {
  const events = defineResource<KubeEvent>('Event', 'events', ['v1'], event => ({
    metadata: pick(event.metadata, 'name', 'namespace', 'resourceVersion'),
    ...pick(event, ...KEPT)
  }))
  return {...events, fieldSelector}
}

export const warningEvents = eventsWhere('type=Warning')
