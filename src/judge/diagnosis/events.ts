import {keyOf, type KubeObject} from '../../model/kubernetes.js'
import {compareText} from '../../model/text.js'
import {namespaceOf, optional, timeOf, warningEvents, type Context, type Index, type KubeEvent} from '../api/index.js'

export interface Warning {
  reason: string
  message: string
  /** Empty when it does not say. */
  container: string
  lastTimestamp: string | undefined
}

const bySubject: Index<KubeEvent> = {keysOf: event => [`${namespaceOf(event)}/${event.involvedObject?.name ?? ''}`]}

/**
 * The latest warning on each topic about the object. Their order does not change as they are repeated.
 * Empty when events cannot be had.
 */
export function warningsAbout(object: KubeObject, context: Context): Warning[] {
  const {uid} = object.metadata
  const query = {
    resource: warningEvents,
    namespace: namespaceOf(object),
    byIndex: {index: bySubject, key: keyOf(object)}
  }
  const concerns = ({involvedObject: subject}: KubeEvent): boolean =>
    subject?.kind === object.kind && (subject.uid === undefined || subject.uid === uid)
  const events = optional(context, 'failed mounts, probes and admissions cannot be explained', () =>
    context.view.list(query, concerns)
  )
  const seenAt = ({lastTimestamp}: KubeEvent): number => timeOf(lastTimestamp) ?? 0
  const latest = new Map<string, Warning>()
  for (const {reason = '', message: text = '', lastTimestamp, involvedObject} of (events ?? []).toSorted(
    (a, b) => seenAt(a) - seenAt(b)
  )) {
    const message = text.replace(/^\(combined from similar events\): /, '')
    const container = /\{(.*)\}$/.exec(involvedObject?.fieldPath ?? '')?.[1] ?? ''
    // `Readiness probe failed` and `Liveness probe failed` share a reason, as do the mounts of two volumes.
    latest.set(`${reason} ${message.split(':', 1).join()} ${container}`, {reason, message, container, lastTimestamp})
  }
  return [...latest].sort(([a], [b]) => compareText(a, b)).map(([, warning]) => warning)
}
