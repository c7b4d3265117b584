import type {IBlueGreenStrategy} from '@kubernetes-models/argo-rollouts/argoproj.io/v1alpha1'
import {formatDuration} from '../../model/words.js'
import {wentWrong} from './analyses.js'
import {isPromoted, shortfallOf} from './phase.js'
import type {Plan} from './plan.js'
import {revisionOf, type Rollout} from './resources.js'

// In the controller's order. The two analyses are spelt as in an AnalysisRun's `rollout-type` label.
const STAGES = ['Start', 'PrePromotion', 'Pause', 'Switch', 'PostPromotion'] as const
type BlueGreenStage = (typeof STAGES)[number]

export function blueGreenPlan(rollout: Rollout, strategy: IBlueGreenStrategy): Plan {
  const descriptions = describeStages(strategy)
  const stages = STAGES.filter(stage => descriptions[stage])
  const indexOf = (stage: BlueGreenStage): number =>
    stages.filter(each => STAGES.indexOf(each) < STAGES.indexOf(stage)).length
  const {prePromotionAnalysisRunStatus: pre, postPromotionAnalysisRunStatus: post} = rollout.status?.blueGreen ?? {}
  const stage = stageOf(rollout)
  const analysis = stage === 'PrePromotion' ? pre : stage === 'PostPromotion' ? post : undefined

  return {
    descriptions: stages.map(each => descriptions[each]),
    index: stage ? indexOf(stage) : stages.length,
    detail: analysis ? `AnalysisRun ${analysis.name} is ${analysis.status || 'Pending'}` : shortfallOf(rollout),
    stoppedAt({badRuns}) {
      const failedIn = (type: BlueGreenStage): boolean =>
        badRuns.some(run => run.metadata.labels?.['rollout-type'] === type)
      if (wentWrong(post?.status) || failedIn('PostPromotion')) return indexOf('PostPromotion')
      if (wentWrong(pre?.status) || failedIn('PrePromotion')) return indexOf('PrePromotion')
      return rollout.status?.pauseConditions?.length && stage ? indexOf(stage) : undefined
    },
    passed: 0,
    // A first apply has nothing to compare with or to switch from.
    wasSkipped: index => revisionOf(rollout) === 1 && stages[index] !== 'Start' && stages[index] !== 'Switch'
  }
}

/** Empty for a stage that the strategy does not have. */
function describeStages(strategy: IBlueGreenStrategy): Record<BlueGreenStage, string> {
  const {autoPromotionEnabled, autoPromotionSeconds: seconds} = strategy
  const timedPause = seconds ? `pause ${formatDuration(seconds * 1000)}` : ''
  return {
    Start: 'start the new pods',
    PrePromotion: strategy.prePromotionAnalysis ? 'pre-promotion analysis' : '',
    Pause: autoPromotionEnabled === false ? 'pause until promoted' : timedPause,
    Switch: `switch service ${strategy.activeService}`,
    PostPromotion: strategy.postPromotionAnalysis ? 'post-promotion analysis' : ''
  }
}

/** Undefined once every stage is behind it. */
function stageOf(rollout: Rollout): BlueGreenStage | undefined {
  const {blueGreen, currentPodHash, pauseConditions, controllerPause} = rollout.status ?? {}
  const switched = currentPodHash !== undefined && blueGreen?.activeSelector === currentPodHash
  if (isPromoted(rollout)) return switched ? undefined : 'Start'
  if (switched) return 'PostPromotion'
  if (pauseConditions?.some(({reason}) => reason === 'BlueGreenPause')) return 'Pause'
  const analysis = blueGreen?.prePromotionAnalysisRunStatus
  if (analysis) return analysis.status === 'Successful' ? 'Switch' : 'PrePromotion'
  return controllerPause ? 'Switch' : 'Start'
}
