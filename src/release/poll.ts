import {sleep, type Clock} from '../model/clock.js'
import {VerdictError} from '../model/errors.js'
import {formatDuration} from '../model/words.js'
import {Unanswered} from './unanswered.js'

/** What the steps of one release wait share. */
export interface PollOptions {
  clock: Clock
  timeoutMs: number
  deadline: number
  /** The job was cancelled. */
  cancelled: AbortSignal
  /** For requests: aborts on cancellation, and shortly after the deadline. */
  signal: AbortSignal
  /** Says what is awaited now. */
  tell(awaited: string): void
  warn(warning: string): void
}

/** The result of one look: what was sought, or what is still awaited and what to try if it never comes. */
export type PollResult<T> = {found: T} | {awaited: string; advice: string}

// A pause is a tenth of the time waited so far, within these bounds: about 135 looks in an hour.
const SHORTEST_PAUSE_MS = 5_000
const LONGEST_PAUSE_MS = 30_000
const PAUSE_SHARE = 0.1
// A server that has not answered once by then is probably misnamed or behind a firewall.
const FIRST_ANSWER_MS = 60_000

/** Looks until something is found, a last time at the deadline. Every other ending is thrown as a VerdictError. */
export async function poll<T>(polling: PollOptions, sought: string, look: () => Promise<PollResult<T>>): Promise<T> {
  const {clock, deadline, signal} = polling
  const startedAt = clock.now()
  let reached = false
  let last: Exclude<PollResult<T>, {found: T}> | Unanswered | undefined
  polling.tell(`looking for ${sought}`)

  while (!signal.aborted) {
    const answer = await look().catch(asUnanswered)
    if ('found' in answer) return answer.found
    const isFault = answer instanceof Unanswered
    // A look that we cut short ourselves says nothing new.
    if (isFault && hasEnded(signal) && last) break
    last = answer
    const retryAfterMs = isFault ? answer.retryAfterMs : 0
    reached ||= !isFault || retryAfterMs > 0
    const waitedMs = clock.now() - startedAt
    const leftMs = deadline - clock.now()
    if (leftMs <= 0 || hasEnded(signal) || (!reached && waitedMs >= FIRST_ANSWER_MS)) break

    polling.tell(isFault ? `still looking for ${sought}: ${answer.message}` : `waiting for ${answer.awaited}`)
    const pauseMs = Math.min(Math.max(waitedMs * PAUSE_SHARE, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS)
    await sleep(clock, Math.min(Math.max(pauseMs, retryAfterMs), leftMs), signal)
    if (retryAfterMs > leftMs) break
  }

  if (polling.cancelled.aborted) throw new VerdictError('cancelled', `cancelled while waiting for ${sought}`)
  if (last instanceof Unanswered)
    throw new VerdictError('remote_error', `could not look for ${sought}: ${last.message}`)
  const limit = `release-timeout (${formatDuration(polling.timeoutMs)})`
  throw new VerdictError('timeout', `${limit} ran out waiting for ${last ? `${last.awaited}. ${last.advice}` : sought}`)
}

function asUnanswered(error: unknown): Unanswered {
  if (error instanceof Unanswered) return error
  throw error
}

// A function, because the compiler takes `aborted` to be constant between awaits.
function hasEnded(signal: AbortSignal): boolean {
  return signal.aborted
}
