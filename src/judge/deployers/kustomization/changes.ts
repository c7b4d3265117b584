import type {KubeObject, Resource} from '../../../model/kubernetes.js'
import type {ObjectRef} from '../../../model/request.js'
import {pick, timeOf} from '../../objects.js'
import type {Index, View} from '../../view.js'

interface KustomizationEvent extends KubeObject {
  message?: string
  lastTimestamp?: string
}

/** A run that changes anything leaves an event with a line for each object, such as `Secret/shop/values configured`. */
export const kustomizationEvents: Resource<KustomizationEvent> = {
  kind: 'Event',
  group: '',
  plural: 'events',
  versions: ['v1'],
  fieldSelector: 'involvedObject.kind=Kustomization',
  trim: event => ({
    metadata: pick(event.metadata, 'name', 'namespace', 'resourceVersion'),
    ...pick(event, 'message', 'lastTimestamp')
  })
}

// Kubernetes puts a prefix before the first line of a frequent event, so a subject need not start its line.
const byChanged: Index<KustomizationEvent> = {
  keysOf: ({message = ''}) => message.match(/(?<!\S)\S+(?= (?:created|configured)$)/gm) ?? []
}

/** When a Kustomization in that namespace last changed the object; 0 if no event tells. Throws Unavailable. */
export function changedAt({kind, namespace, name}: ObjectRef, byOneIn: string, view: View): number {
  const filed = {index: byChanged, key: `${kind}/${namespace}/${name}`}
  const events = view.list({resource: kustomizationEvents, namespace: byOneIn, filed})
  return Math.max(0, ...events.map(({lastTimestamp}) => timeOf(lastTimestamp) ?? 0))
}
