import {sleep, within} from '../../model/clock.js'
import {VERDICTS_WORST_FIRST} from '../../model/verdict.js'
import type {GitHub} from '../api.js'
import {isTransient} from '../errors.js'
import {CommentThread} from './comment-thread.js'
import {settleComment} from './comment.js'
import {settleDeployment} from './deployment.js'
import {resultOf} from './outcome.js'
import type {Writer} from './signature.js'
import {StatusHistory} from './status-history.js'
import {settleStatus} from './status.js'
import type {Unsettled} from './task.js'
import {Warnings, type Log} from './warnings.js'

// Outlasts the usual minute of a secondary rate limit twice, well within the five minutes that a cancelled job has.
const POST_STEP_LIMIT_MS = 150_000
const RETRY_MS = [1_000, 4_000]

/** What the main step leaves for the post step of the same version of the action. */
export interface PendingState {
  waitId: string
  runUrl: string
  writer: Writer
  /** Undefined if the step was killed while it waited. */
  endedAt?: number
  /** When the rate limit ends. */
  resumeAt: number
  reports: Unsettled[]
}

/** Settles what a killed step, or a failing GitHub, left pending. It reads before it writes, and never throws. */
export async function settlePending(state: string, options: {github: GitHub; log: Pick<Log, 'warn'>}): Promise<void> {
  const {github, log} = options
  if (!state) return
  const pending = parse(state)
  if (!pending) {
    log.warn('The state saved by the main step cannot be read, so a status may stay pending.')
    return
  }
  const warnings = new Warnings(log)
  const deadline = github.clock.now() + POST_STEP_LIMIT_MS
  github.rateLimit.resumeAt = Math.max(github.rateLimit.resumeAt, pending.resumeAt)
  await within(github.clock, POST_STEP_LIMIT_MS, undefined, async signal => {
    let pauses = RETRY_MS
    const histories = new Map<string, StatusHistory>()
    // One at a time, statuses first: there is time, and a burst may be what got the main step limited.
    for (const report of pending.reports) {
      try {
        await withRetries(github, {pauses, deadline}, signal, () => settle(github, report, pending, histories, signal))
      } catch (error) {
        warnings.failed(report.kind, error)
        // In an outage the rest get one try each, so as not to hold the job up.
        if (isTransient(error)) pauses = []
      }
    }
  })
}

function settle(
  github: GitHub,
  report: Unsettled,
  pending: PendingState,
  histories: Map<string, StatusHistory>,
  signal: AbortSignal
): Promise<void> {
  if (report.kind === 'deployment') return settleDeployment(github, report, pending, signal)
  const {waitId, runUrl, writer, endedAt = writer.startedAt} = pending
  const own = {...writer, cluster: report.cluster, endedAt, result: resultOf(report)}
  if (report.kind === 'comment') {
    return settleComment(new CommentThread(github, report, waitId, false), report, {own, runUrl}, signal)
  }
  const history = histories.get(report.sha) ?? new StatusHistory(github, report.sha, runUrl)
  histories.set(report.sha, history)
  return settleStatus(history, report, own, signal)
}

async function withRetries(
  github: GitHub,
  {pauses, deadline}: {pauses: readonly number[]; deadline: number},
  signal: AbortSignal,
  attempt: () => Promise<void>
): Promise<void> {
  for (const pauseMs of pauses) {
    try {
      await attempt()
      return
    } catch (error) {
      if (!isTransient(error) || github.rateLimit.resumeAt >= deadline) throw error
      await sleep(github.clock, Math.max(pauseMs, github.rateLimit.remainingMs), signal)
    }
  }
  await attempt()
}

function parse(state: string): PendingState | undefined {
  try {
    const pending = JSON.parse(state) as PendingState
    const readable = pending.reports.every(
      ({kind, verdict}) =>
        ['status', 'comment', 'deployment'].includes(kind) && (!verdict || VERDICTS_WORST_FIRST.includes(verdict))
    )
    return readable ? pending : undefined
  } catch {
    return undefined
  }
}
