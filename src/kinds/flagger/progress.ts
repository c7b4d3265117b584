import type {Memory} from '../../judge/api/index.js'
import type {ProgressiveReport, TrafficShare} from '../../model/progressive.js'
import {count} from '../../model/words.js'
import {LAST_STEP, NOT_STARTED, stepTimeline, type StepPosition} from '../common/step-timeline.js'
import {phaseOf, type Canary} from './resources.js'

// What Flagger falls back to where the provider cannot shift traffic.
const KUBERNETES_ITERATIONS = 10

/** Whether the phase is known to be about the target's present template. */
export type Relevance = 'this run' | 'an earlier run'

export function progressOf(canary: Canary, run: string, relevance: Relevance, memory: Memory): ProgressiveReport {
  const phase = phaseOf(canary)
  const descriptions = ['start the canary pods', ...analysisSteps(canary), 'promote to the primary']
  const last = descriptions.length - 1
  const position = relevance === 'this run' ? positionOf(canary, last, memory.get(LAST_STEP, run)) : NOT_STARTED
  if (position.state === 'current') memory.set(LAST_STEP, run, position.index)
  return {
    strategy: 'flagger',
    phase,
    // A first install goes straight to the primary.
    steps: stepTimeline(descriptions, position, index => phase.startsWith('Initializ') && index < last),
    traffic: relevance === 'this run' ? trafficOf(canary) : [],
    trafficApproximate: false,
    failedMetrics: []
  }
}

/** `20% of the traffic` or `iteration 3 of 10`; empty before the first of them. */
export function describeAnalysis(canary: Canary): string {
  const {canaryWeight = 0, iterations = 0} = canary.status ?? {}
  const wanted = iterationsOf(canary)
  if (wanted > 0 && iterations > 0) return `iteration ${Math.min(iterations, wanted)} of ${wanted}`
  return canaryWeight > 0 ? `${canaryWeight}% of the traffic` : ''
}

function positionOf(canary: Canary, last: number, seen: number | undefined): StepPosition {
  const {canaryWeight = 0, iterations = 0} = canary.status ?? {}
  switch (phaseOf(canary)) {
    case 'Progressing': {
      const begun = iterations > 0 ? 1 : weightsOf(canary).filter(weight => weight <= canaryWeight).length
      return {index: Math.min(begun, last), state: 'current'}
    }
    case 'Initializing':
    case 'WaitingPromotion':
    case 'Promoting':
    case 'Finalising':
      return {index: last, state: 'current'}
    case 'Initialized':
    case 'Succeeded':
      return {index: last + 1, state: 'to_come'}
    case 'Failed':
      return seen === undefined ? NOT_STARTED : {index: seen, state: 'aborted'}
    default:
      return NOT_STARTED
  }
}

function analysisSteps(canary: Canary): string[] {
  const iterations = iterationsOf(canary)
  if (iterations > 0) return [`analysis, ${count(iterations, 'iteration')}`]
  return weightsOf(canary).map(weight => `set weight ${weight}%`)
}

function iterationsOf({spec}: Canary): number {
  if (spec?.skipAnalysis) return 0
  return spec?.analysis?.iterations || (spec?.provider === 'kubernetes' ? KUBERNETES_ITERATIONS : 0)
}

function weightsOf(canary: Canary): number[] {
  if (canary.spec?.skipAnalysis || iterationsOf(canary) > 0) return []
  const {stepWeight = 0, stepWeights = [], maxWeight} = canary.spec?.analysis ?? {}
  if (stepWeight <= 0) return stepWeights
  const steps = Math.ceil(Math.min(maxWeight || 100, 100) / stepWeight)
  return Array.from({length: steps}, (_, index) => Math.min(100, (index + 1) * stepWeight))
}

/** Outside the analysis the status says 0 wherever the traffic is. */
function trafficOf(canary: Canary): TrafficShare[] {
  if (phaseOf(canary) !== 'Progressing' || weightsOf(canary).length === 0) return []
  const percent = canary.status?.canaryWeight ?? 0
  return [
    {role: 'canary', service: '', percent},
    {role: 'stable', service: '', percent: 100 - percent}
  ]
}
