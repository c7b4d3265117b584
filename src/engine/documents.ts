import type {PendingDocument, ReleaseReport, RolloutDocument, Span} from '../model/document.js'
import type {Goal} from '../model/request.js'
import {exitCodeOf, type Ending} from '../model/verdict.js'
import {bareVersion} from '../versions/version.js'
import type {Progress} from '../wait/progress.js'

/** What every installation's document has in common. */
export interface Preamble {
  startedAt: number
  goal: Goal
  report: ReleaseReport
  timeline: readonly Span[]
  warnings: readonly string[]
}

export interface Place {
  name: string
  context: string
}

export const NO_PROGRESS: Progress = {reason: '', warnings: [], deployments: [], timeline: []}

type Body = Omit<PendingDocument, 'command' | 'schemaVersion' | 'verdict' | 'phase'>

function body(preamble: Preamble, place: Place, progress: Progress): Body {
  const {goal} = preamble
  return {
    reason: progress.reason,
    warnings: [...new Set([...preamble.warnings, ...progress.warnings])],
    startedAt: new Date(preamble.startedAt).toISOString(),
    release: preamble.report,
    installation: place.name,
    context: place.context,
    version: bareVersion(goal.version),
    revision: goal.revision,
    charts: goal.charts,
    deployments: progress.deployments,
    timeline: [...preamble.timeline, ...progress.timeline]
  }
}

const HEAD = {command: 'rollout wait', schemaVersion: 1} as const

export function pendingDocument(
  preamble: Preamble,
  place: Place,
  progress: Progress,
  phase: PendingDocument['phase']
): PendingDocument {
  return {...HEAD, verdict: 'pending', phase, ...body(preamble, place, progress)}
}

export function finalDocument(
  preamble: Preamble,
  place: Place,
  result: Progress & Ending,
  now: number
): RolloutDocument {
  const {verdict} = result
  const {reason, warnings, startedAt, ...rest} = body(preamble, place, result)
  const finishedAt = new Date(now).toISOString()
  return {...HEAD, exitCode: exitCodeOf(verdict), verdict, reason, warnings, startedAt, finishedAt, ...rest}
}
