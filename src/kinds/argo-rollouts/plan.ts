import {flagKey, idOf, type Memory} from '../../judge/api/index.js'
import type {StepReport} from '../../model/progressive.js'
import {LAST_STEP, stepTimeline, type StepPosition} from '../common/step-timeline.js'
import type {Analyses} from './analyses.js'
import {isAborted, isPromoted} from './phase.js'
import {revisionOf, type Rollout} from './resources.js'

const PROMOTED_IN_FULL = flagKey()

/** A strategy's steps, and what the Rollout's objects say of them. */
export interface Plan {
  descriptions: string[]
  /** The step in progress; the number of steps once all are behind it. */
  index: number
  /** What the step in progress waits for, where the step itself tells. */
  detail: string
  /** The step that an aborted Rollout's objects prove it stopped at. */
  stoppedAt(analyses: Analyses): number | undefined
  /** The number of steps known to have been passed, even after an abort. */
  passed: number
  wasSkipped(index: number): boolean
}

export function stepsOf(rollout: Rollout, plan: Plan, analyses: Analyses, memory: Memory): StepReport[] {
  const {status} = rollout
  const run = idOf(rollout, revisionOf(rollout), status?.currentPodHash, status?.currentStepHash)
  const count = plan.descriptions.length

  if (isAborted(rollout)) {
    const position = abortPosition(plan, analyses, memory.get(LAST_STEP, run))
    return stepTimeline(plan.descriptions, position, index => plan.wasSkipped(index))
  }

  if (!status?.promoteFull && plan.index < count && !isPromoted(rollout)) memory.set(LAST_STEP, run, plan.index)

  const skippedFrom = memory.seen(PROMOTED_IN_FULL, run, status?.promoteFull) ? memory.get(LAST_STEP, run) : undefined
  return stepTimeline(
    plan.descriptions,
    {index: plan.index, state: 'current'},
    index => plan.wasSkipped(index) || index >= (skippedFrom ?? count)
  )
}

function abortPosition(plan: Plan, analyses: Analyses, seen: number | undefined): StepPosition {
  const index = plan.stoppedAt(analyses) ?? (seen !== undefined && seen >= plan.passed ? seen : undefined)
  return index === undefined ? {index: plan.passed, state: 'to_come'} : {index, state: 'aborted'}
}
