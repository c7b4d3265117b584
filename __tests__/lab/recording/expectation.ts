// Holds one wait, live or replayed, against the truth of its scenario.
import {parseDuration} from '../../../src/inputs/duration.js'
import {passes, type Verdict} from '../../../src/model/verdict.js'
import type {Progress} from '../../../src/wait/progress.js'
import {ACTION} from '../action/metadata.js'
import type {Recording} from './recording.js'

/** A wrong verdict, a right one before it was true, or a right one that only the deadline brought. */
export type Fault = Verdict | 'early green' | 'early red' | 'late'

interface Patterns {
  says?: RegExp[]
  neverSays?: RegExp[]
}

/** Of the last report of a wait that sees it all. A report is matched as lines of `field: value`. */
export interface Claims extends Patterns {
  /** The same of all the reports before that. */
  meanwhile?: Patterns
}

export interface Expectation extends Claims {
  /** The right verdict, or each that is right. */
  verdict: Verdict | Verdict[]
  /** The deployer never gives up, so only the repeats tell of the failure, and a recording holds only so many. */
  retriesForEver?: boolean
}

/** Times are those of the recording. */
export interface Wait {
  startedAt: number
  endedAt: number
  verdict: Verdict
  reason: string
  report: string
  meanwhile: string
}

type Span = Pick<Wait, 'startedAt' | 'endedAt'>

export function faultOf(wait: Wait, expectation: Expectation, recording: Recording): Fault | undefined {
  const right = [expectation.verdict].flat()
  if (!right.includes(wait.verdict)) return wait.verdict
  if (wait.endedAt < recording.truth.at) return passes(wait.verdict) ? 'early green' : 'early red'
  const mayTakeLong = right.includes('timeout') || outlivesRecording(wait, expectation, recording)
  return metDeadline(wait, recording) && !mayTakeLong ? 'late' : undefined
}

/** Whether it began after the failure, and met its deadline for lack of the retries after the recording's end. */
export function outlivesRecording(wait: Span, {retriesForEver}: Expectation, recording: Recording): boolean {
  return Boolean(retriesForEver) && wait.startedAt > recording.truth.at && metDeadline(wait, recording)
}

function metDeadline({startedAt, endedAt}: Span, {inputs}: Recording): boolean {
  return endedAt - startedAt >= parseDuration(inputs.timeout ?? ACTION.inputs.timeout.default!)
}

export function flawsOf({report, meanwhile}: Wait, claims: Claims = {}): string[] {
  const unmet = (text: string, {says = [], neverSays = []}: Patterns = {}) => [
    ...says.filter(pattern => !pattern.test(text)).map(pattern => `does not say ${pattern}`),
    ...neverSays.filter(pattern => pattern.test(text)).map(pattern => `says ${pattern}`)
  ]
  return [...unmet(report, claims), ...unmet(meanwhile, claims.meanwhile).map(flaw => `meanwhile ${flaw}`)]
}

/** From the truth, or from the start if that came later, to the verdict. */
export function needlessMs({startedAt, endedAt}: Span, {truth}: Recording): number {
  return endedAt - Math.max(startedAt, truth.at)
}

export function reportOf({
  reason,
  warnings,
  deployments
}: Pick<Progress, 'reason' | 'warnings' | 'deployments'>): string {
  const lines = (field: string, value: unknown): string[] => {
    if (Array.isArray(value)) return value.flatMap(item => lines(field, item))
    if (typeof value === 'object') return Object.entries(value ?? {}).flatMap(entry => lines(...entry))
    return value === '' || value === undefined ? [] : [`${field}: ${value}`]
  }
  return lines('', {reason, warnings, deployments}).join('\n')
}
