import {eventsWhere, timeOf, type Index, type KubeEvent, type View} from '../../../judge/api/index.js'
import type {ObjectName} from '../../../model/kubernetes.js'

/** A run that changes anything leaves an event with a line for each object, such as `Secret/shop/values configured`. */
export const kustomizationEvents = eventsWhere('involvedObject.kind=Kustomization')

// Kubernetes puts a prefix before the first line of a frequent event, so a subject need not start its line.
const byChanged: Index<KubeEvent> = {
  keysOf: ({message = ''}) => message.match(/(?<!\S)\S+(?= (?:created|configured)$)/gm) ?? []
}

/** When a Kustomization in that namespace last changed the object; 0 if no event tells. Throws Unavailable. */
export function changedAt({kind, namespace, name}: ObjectName, byOneIn: string, view: View): number {
  const byIndex = {index: byChanged, key: `${kind}/${namespace}/${name}`}
  const events = view.list({resource: kustomizationEvents, namespace: byOneIn, byIndex})
  return Math.max(0, ...events.map(({lastTimestamp}) => timeOf(lastTimestamp) ?? 0))
}
