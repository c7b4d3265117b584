import type {KubeObject, Resource} from '../../model/kubernetes.js'
import {pick} from '../objects.js'

export interface WarningEvent extends KubeObject {
  involvedObject?: {kind?: string; name?: string; uid?: string}
  reason?: string
  message?: string
  lastTimestamp?: string
}

export const warningEvents: Resource<WarningEvent> = {
  kind: 'Event',
  group: '',
  plural: 'events',
  versions: ['v1'],
  fieldSelector: 'type=Warning',
  trim: event => ({
    metadata: pick(event.metadata, 'name', 'namespace', 'resourceVersion'),
    ...pick(event, 'involvedObject', 'reason', 'message', 'lastTimestamp')
  })
}
