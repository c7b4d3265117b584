import type {StepReport} from '../../../model/progressive.js'
import type {View} from '../../view.js'
import {lastStepSeen, rememberStep, stepTimeline, type Position} from '../step-timeline.js'
import type {Findings} from './findings.js'
import {isAborted, isPromoted} from './phase.js'
import {revisionOf, type Rollout} from './resources.js'

/** A strategy's steps, and what the Rollout's objects say of them. */
export interface Plan {
  descriptions: string[]
  /** The step in progress; the number of steps once all are behind it. */
  index: number
  /** What the step in progress waits for, where the step itself tells. */
  detail: string
  /** The step that an aborted Rollout's objects prove it stopped at. */
  stoppedAt(findings: Findings): number | undefined
  /** The number of steps known to have been passed, even after an abort. */
  passed: number
  wasSkipped(index: number): boolean
}

export function stepsOf(rollout: Rollout, plan: Plan, findings: Findings, view: View): StepReport[] {
  const {metadata, status} = rollout
  const run = [metadata.uid, revisionOf(rollout), status?.currentPodHash, status?.currentStepHash].join(' ')
  const count = plan.descriptions.length

  if (isAborted(rollout)) {
    const position = abortPosition(plan, findings, lastStepSeen(view, run))
    return stepTimeline(plan.descriptions, position, index => plan.wasSkipped(index))
  }

  if (status?.promoteFull) view.remember(`${run} was promoted in full`)
  else if (plan.index < count && !isPromoted(rollout)) rememberStep(view, run, plan.index)

  const skippedFrom = view.remembers(`${run} was promoted in full`) ? lastStepSeen(view, run) : undefined
  return stepTimeline(
    plan.descriptions,
    {index: plan.index, state: 'current'},
    index => plan.wasSkipped(index) || index >= (skippedFrom ?? count)
  )
}

function abortPosition(plan: Plan, findings: Findings, seen: number | undefined): Position {
  const index = plan.stoppedAt(findings) ?? (seen !== undefined && seen >= plan.passed ? seen : undefined)
  return index === undefined ? {index: plan.passed, state: 'to_come'} : {index, state: 'aborted'}
}
