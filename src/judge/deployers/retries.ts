import type {View} from '../view.js'

// A controller that never gives up needs a limit from us: enough to outlast a hiccup, far less than the timeout.
const FAILURES_TO_GIVE_UP = 3
const FAILING_TIME_TO_GIVE_UP_MS = 120_000

/**
 * Whether endless retries have failed often and long enough to count as a failure.
 * Ask on every pass while it is failing, between attempts too, or the time starts again.
 */
export function retriedEnough(view: View, attempt: string, failures: number, since: number | undefined): boolean {
  return view.heldFor(`failing ${attempt}`, FAILING_TIME_TO_GIVE_UP_MS, since) && failures >= FAILURES_TO_GIVE_UP
}

/** Counts the different marks seen under a fact, for a controller that keeps no count of its attempts. */
export function countSightings(view: View, fact: string, mark: string): number {
  const marks = new Set(view.recall(fact) as ReadonlySet<string> | undefined).add(mark)
  view.remember(fact, marks)
  return marks.size
}
