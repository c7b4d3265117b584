import {attempt, namespaceOf, optional, timeOf, Unavailable, warningEvents} from '../../judge/api/index.js'
import type {Context, KubeEvent} from '../../judge/api/index.js'
import {intervalOf, phaseBeganAt, phaseOf, type Canary} from './resources.js'

// The check that failed last, and the rollback that it led to.
const MOST_COMPLAINTS = 2

/** Flagger's last warnings about the present run, oldest first. They are its only record of which check failed. */
export function complaintsOf(canary: Canary, context: Context): string[] {
  const phaseBegan = timeOf(phaseBeganAt(canary)) ?? 0
  // The rollback comes one look after the last failed check.
  const since = phaseOf(canary) === 'Failed' ? phaseBegan - 2 * intervalOf(canary) : phaseBegan
  const events = optional(context, "a Canary's failed checks are not explained", () =>
    warningsSince(since, canary, context)
  )
  return (events ?? [])
    .map(({message = ''}) => message)
    .filter(message => message !== '' && !message.startsWith('Canary failed!'))
    .slice(-MOST_COMPLAINTS)
}

/** Whether a `confirm-traffic-increase` webhook has refused the next step. Nothing of that shows in the status. */
export function isRefusedTraffic(canary: Canary, context: Context): boolean {
  if (!canary.spec?.analysis?.webhooks?.some(({type}) => type === 'confirm-traffic-increase')) return false
  const events = optional(
    context,
    "a closed confirm-traffic-increase gate cannot be told from a Canary's analysis",
    () => warningsSince(timeOf(canary.status?.lastTransitionTime) ?? 0, canary, context)
  )
  return events?.at(-1)?.message?.includes('waiting for traffic increase approval') ?? false
}

/** Between runs, a warning is of a look that broke off, as when the router or a ConfigMap could not be read. */
export function lastBrokenLook(canary: Canary, context: Context): KubeEvent | undefined {
  const events = attempt(() => warningsSince((timeOf(phaseBeganAt(canary)) ?? 0) + 1, canary, context))
  return events instanceof Unavailable ? undefined : events.at(-1)
}

/** Oldest first. */
function warningsSince(since: number, canary: Canary, {view}: Context): KubeEvent[] {
  const at = (event: KubeEvent): number => timeOf(event.lastTimestamp) ?? 0
  const concerns = ({involvedObject: subject}: KubeEvent): boolean =>
    subject?.kind === 'Canary' && subject.name === canary.metadata.name
  return view
    .list({resource: warningEvents, namespace: namespaceOf(canary)}, event => concerns(event) && at(event) >= since)
    .toSorted((a, b) => at(a) - at(b))
}
