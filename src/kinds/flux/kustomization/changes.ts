import {eventsWhere, timeOf, type Index, type KubeEvent, type View} from '../../../judge/api/index.js'
import {parseGoDuration} from '../../../model/duration.js'
import type {ObjectName} from '../../../model/kubernetes.js'

/** A run that changes anything leaves an event with a line for each object, such as `Secret/shop/values configured`. */
export const kustomizationEvents = eventsWhere('involvedObject.kind=Kustomization')

// The event is written once everything is applied, and whatever watches a changed object starts before that.
export const EVENT_LAG_MS = 10_000
export const SECOND_MS = 1_000
const RUN_ENDED = /Reconciliation finished in (\S+),/

// Kubernetes puts a prefix before the first line of a frequent event, so a subject need not start its line.
const byChanged: Index<KubeEvent> = {
  keysOf: ({message = ''}) => message.match(/(?<!\S)\S+(?= (?:created|configured)$)/gm) ?? []
}

const byRunEnded: Index<KubeEvent> = {
  keysOf: ({involvedObject, message = ''}) => (RUN_ENDED.test(message) ? [involvedObject?.name ?? ''] : [])
}

/** The events of the runs in that namespace that changed the object. Throws Unavailable. */
export function changesOf({kind, namespace, name}: ObjectName, byOneIn: string, view: View): readonly KubeEvent[] {
  const byIndex = {index: byChanged, key: `${kind}/${namespace}/${name}`}
  return view.list({resource: kustomizationEvents, namespace: byOneIn, byIndex})
}

/** When a Kustomization in that namespace last changed the object; 0 if no event tells. Throws Unavailable. */
export function changedAt(object: ObjectName, byOneIn: string, view: View): number {
  return Math.max(0, ...changesOf(object, byOneIn, view).map(({lastTimestamp}) => timeOf(lastTimestamp) ?? 0))
}

/** When its last good run began, at the earliest; 0 if no event tells. Throws Unavailable. */
export function goodRunBeganAt({namespace, name}: ObjectName, view: View): number {
  const events = view.list({resource: kustomizationEvents, namespace, byIndex: {index: byRunEnded, key: name}})
  const starts = events.map(event => {
    const tookMs = parseGoDuration(RUN_ENDED.exec(event.message ?? '')?.[1] ?? '') ?? Infinity
    return momentOf(event).earliest - tookMs
  })
  return Math.max(0, ...starts)
}

/** A timestamp has whole seconds, but an event's name ends in the nanosecond at which it first happened. */
export function momentOf({metadata, lastTimestamp}: KubeEvent): {earliest: number; latest: number} {
  const second = timeOf(lastTimestamp) ?? 0
  const first = parseInt(/\.([\da-f]{16})$/.exec(metadata.name)?.[1] ?? '', 16) / 1e6
  const isExact = first >= second && first < second + SECOND_MS
  return isExact ? {earliest: first, latest: first} : {earliest: second, latest: second + SECOND_MS}
}
