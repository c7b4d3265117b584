import {crossCheck, namespaceOf, timeOf, together, Unavailable} from '../../../judge/api/index.js'
import type {Context, KubeEvent} from '../../../judge/api/index.js'
import type {ObjectName} from '../../../model/kubernetes.js'
import {changedAt, kustomizationEvents} from './changes.js'
import type {Kustomization} from './resource.js'

// An API server keeps events for an hour, unless it is told otherwise.
const EVENTS_LAST_MS = 55 * 60_000

/** When the Kustomization changed an object after `since`: 0 if it did not, undefined if its events do not tell. */
export function changedSince(
  object: Kustomization,
  since: number | undefined,
  subject: ObjectName,
  context: Context
): number | undefined {
  if (since === undefined) return undefined
  const {view} = context
  const namespace = namespaceOf(object)
  const isOfRun = ({involvedObject, lastTimestamp}: KubeEvent): boolean =>
    involvedObject?.name === object.metadata.name && (timeOf(lastTimestamp) ?? 0) >= since
  const read = crossCheck(context, () =>
    together(
      () => changedAt(subject, namespace, view),
      () => view.list({resource: kustomizationEvents, namespace}, isOfRun)
    )
  )
  if (!read || read instanceof Unavailable) return undefined
  const [at, events] = read
  if (at >= since) return at
  // Events may be dropped, and frequent ones share an object, in which the health check's replaces the list of changes.
  const isComplete =
    view.now - since < EVENTS_LAST_MS &&
    events.some(({reason}) => reason === 'ReconciliationSucceeded') &&
    !events.some(({message = ''}) => message.startsWith('(combined from similar events): Health check'))
  return isComplete ? 0 : undefined
}
