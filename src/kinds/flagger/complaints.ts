import {conditionOf, namespaceOf, optional, timeOf, warningEvents} from '../../judge/api/index.js'
import type {Context, KubeEvent} from '../../judge/api/index.js'
import {intervalOf, phaseOf, type Canary} from './resources.js'

// The check that failed last, and the rollback that it led to.
const MOST_COMPLAINTS = 2

/** Flagger's last warnings about the present run, oldest first. They are its only record of which check failed. */
export function complaintsOf(canary: Canary, context: Context): string[] {
  const phaseBegan = timeOf(conditionOf(canary, 'Promoted')?.lastUpdateTime) ?? 0
  // The rollback comes one look after the last failed check.
  const since = phaseOf(canary) === 'Failed' ? phaseBegan - 2 * intervalOf(canary) : phaseBegan
  const at = (event: KubeEvent): number => timeOf(event.lastTimestamp) ?? 0
  const concerns = ({involvedObject: subject}: KubeEvent): boolean =>
    subject?.kind === 'Canary' && subject.name === canary.metadata.name
  const events = optional(context, "a Canary's failed checks are not explained", () =>
    context.view.list(
      {resource: warningEvents, namespace: namespaceOf(canary)},
      event => concerns(event) && at(event) >= since
    )
  )
  return (events ?? [])
    .toSorted((a, b) => at(a) - at(b))
    .map(({message = ''}) => message)
    .filter(message => message !== '' && !message.startsWith('Canary failed!'))
    .slice(-MOST_COMPLAINTS)
}
