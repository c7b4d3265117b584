import type {Clock} from '../model/clock.js'
import {retryAfterMs, serverTime} from '../model/retry-after.js'
import {formatDuration} from '../model/words.js'
import {GitHubError, type Answer} from './errors.js'

// GitHub asks for a minute's pause, doubled each time, when it names no time itself.
const DEFAULT_PAUSE_MS = 60_000
// Every limit is over within an hour, so a longer pause comes from a wrong clock or header.
const LONGEST_PAUSE_MS = 3_600_000
const SHORTEST_PAUSE_MS = 1_000

/** Remembers how long GitHub has asked us to stay away. */
export class RateLimit {
  /** No request may be sent before this time. */
  resumeAt = 0
  private unexplainedPauses = 0

  constructor(private readonly clock: Clock) {}

  get remainingMs(): number {
    return Math.max(0, this.resumeAt - this.clock.now())
  }

  refusal(status: number): GitHubError {
    const rest = formatDuration(this.remainingMs)
    return new GitHubError('rate_limited', status, `GitHub's rate limit allows no request for another ${rest}`)
  }

  observe(answer: Answer, refused: boolean): void {
    const pauseMs = this.announcedPause(answer) ?? (refused ? this.guessedPause() : undefined)
    if (pauseMs === undefined) return
    const bounded = Math.min(Math.max(pauseMs, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS)
    this.resumeAt = Math.max(this.resumeAt, this.clock.now() + bounded)
  }

  private announcedPause({headers}: Answer): number | undefined {
    const asked = retryAfterMs(headers, this.clock.now())
    if (asked !== undefined) return asked
    const reset = Number(headers['x-ratelimit-reset'])
    if (headers['x-ratelimit-remaining'] !== '0' || !Number.isFinite(reset)) return undefined
    // The reset time is on GitHub's clock, which a self-hosted runner's may not match.
    return reset * 1000 - serverTime(headers, this.clock.now())
  }

  private guessedPause(): number | undefined {
    // Requests that were sent together are refused together, and count once.
    return this.remainingMs > 0 ? undefined : DEFAULT_PAUSE_MS * 2 ** this.unexplainedPauses++
  }
}
