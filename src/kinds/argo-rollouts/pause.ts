import type {ICanaryStep, IPauseCondition} from '@kubernetes-models/argo-rollouts/argoproj.io/v1alpha1'
import {timeOf} from '../../judge/api/index.js'
import {parseGoDuration} from '../../model/duration.js'
import type {PauseReport} from '../../model/progressive.js'
import type {Rollout} from './resources.js'

/** Undefined for a pause without end. A bare number is seconds. */
export function pauseLengthMs(step: ICanaryStep | undefined): number | undefined {
  const duration = step?.pause?.duration
  if (duration === undefined) return undefined
  return /^\d+$/.test(String(duration)) ? Number(duration) * 1000 : parseGoDuration(String(duration))
}

/** Of several pauses, one that needs a person is the one that counts. */
export function pauseOf(rollout: Rollout): PauseReport | undefined {
  if (rollout.spec?.paused) return {reason: 'ManuallyPaused', endsAt: ''}
  const pauses = rollout.status?.pauseConditions?.map(pause => ({reason: pause.reason, endsAt: endOf(pause, rollout)}))
  return pauses?.find(({endsAt}) => endsAt === '') ?? pauses?.[0]
}

export function isInconclusive(pause: PauseReport | undefined): boolean {
  return pause?.reason.startsWith('Inconclusive') ?? false
}

function endOf(pause: IPauseCondition, rollout: Rollout): string {
  const length = lengthOf(pause, rollout)
  const start = timeOf(pause.startTime)
  if (length === undefined || start === undefined) return ''
  const end = new Date(start + length)
  return Number.isNaN(end.getTime()) ? '' : end.toISOString()
}

function lengthOf({reason}: IPauseCondition, {spec, status}: Rollout): number | undefined {
  const {canary, blueGreen} = spec?.strategy ?? {}
  if (reason === 'CanaryPauseStep') return pauseLengthMs(canary?.steps?.[status?.currentStepIndex ?? 0])
  if (reason === 'BlueGreenPause' && blueGreen?.autoPromotionEnabled !== false) {
    return (blueGreen?.autoPromotionSeconds ?? 0) * 1000
  }
  return undefined
}
