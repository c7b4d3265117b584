import type {ICanaryStep} from '@kubernetes-models/argo-rollouts/argoproj.io/v1alpha1'
import type {StepPluginReport} from '../../model/progressive.js'
import {count, formatDuration} from '../../model/words.js'
import {wentWrong, type Analyses} from './analyses.js'
import {pauseLengthMs} from './pause.js'
import {isPromoted} from './phase.js'
import type {Plan} from './plan.js'
import {revisionOf, type Rollout} from './resources.js'
import {percentOf} from './traffic.js'

export function canaryPlan(rollout: Rollout): Plan {
  const steps = rollout.spec?.strategy?.canary?.steps ?? []
  const index = rollout.status?.currentStepIndex ?? (isPromoted(rollout) ? steps.length : 0)
  const runs = rollout.status?.canary?.stepPluginStatuses?.filter(({operation}) => operation === 'Run') ?? []
  const runAt = (step: number): StepPluginReport | undefined => runs.find(run => run.index === step)
  const lastPassed = Math.max(
    -1,
    ...runs.filter(run => run.phase === 'Successful' || run.disabled).map(run => run.index)
  )
  // A plugin leaves an entry when it succeeds. Past the last such entry, a plugin step was jumped over with the rest.
  const jumpedAt = steps.findIndex((step, at) => step.plugin && at > lastPassed)
  const jumped = index >= steps.length && jumpedAt >= 0
  const skippedFrom = revisionOf(rollout) === 1 || (jumped && runs.length === 0) ? 0 : jumped ? jumpedAt : steps.length

  return {
    descriptions: steps.map(step => describeStep(step, rollout)),
    index,
    detail: detailOf(steps[index], runAt(index), rollout),
    // The controller answers an abort by setting the index back to 0; until it has, the index stands.
    stoppedAt: analyses => (index > 0 ? index : stoppedAt(rollout, runs, analyses)),
    passed: lastPassed + 1,
    wasSkipped: at => at >= skippedFrom || (steps[at]?.plugin !== undefined && runAt(at)?.phase !== 'Successful')
  }
}

function stoppedAt(rollout: Rollout, runs: StepPluginReport[], {badRuns, experiment}: Analyses): number | undefined {
  const failedPlugin = runs.find(({phase}) => phase === 'Failed')
  if (failedPlugin) return failedPlugin.index

  const analysisStep = badRuns.map(run => run.metadata.labels?.['step-index']).find(Boolean)
  if (analysisStep) return Number(analysisStep)

  if (experiment && wentWrong(experiment.status?.phase)) {
    // It is named <rollout>-<hash>-<revision>-<step>, with a suffix after a retry.
    const prefix = `${rollout.metadata.name}-${rollout.status?.currentPodHash ?? ''}-${revisionOf(rollout) ?? ''}-`
    const {name} = experiment.metadata
    const step = name.startsWith(prefix) ? Number.parseInt(name.slice(prefix.length), 10) : Number.NaN
    if (!Number.isNaN(step)) return step
  }

  const last = runs.at(-1)
  return last?.phase === 'Running' || last?.phase === 'Error' ? last.index : undefined
}

function describeStep(step: ICanaryStep, rollout: Rollout): string {
  if (step.setWeight !== undefined) return `set weight ${percentOf(step.setWeight, rollout)}%`
  if (step.pause) {
    const length = pauseLengthMs(step)
    return length === undefined ? 'pause until promoted' : `pause ${formatDuration(length)}`
  }
  if (step.plugin) return `plugin ${step.plugin.name}`
  if (step.analysis)
    return `analysis ${step.analysis.templates?.map(each => each.templateName).join(', ') ?? ''}`.trim()
  if (step.experiment) return `experiment ${step.experiment.duration ?? ''}`.trim()
  if (step.setCanaryScale) {
    const {replicas, weight} = step.setCanaryScale
    if (replicas !== undefined) return `scale canary to ${count(replicas, 'pod')}`
    return weight === undefined ? 'scale canary with its traffic' : `scale canary to ${percentOf(weight, rollout)}%`
  }
  if (step.setHeaderRoute) return `set header route ${step.setHeaderRoute.name ?? ''}`.trim()
  if (step.setMirrorRoute) return `set mirror route ${step.setMirrorRoute.name}`
  return 'unknown step'
}

function detailOf(step: ICanaryStep | undefined, run: StepPluginReport | undefined, {status}: Rollout): string {
  const {weights, currentStepAnalysisRunStatus: analysis, currentExperiment} = status?.canary ?? {}
  if (step?.plugin) {
    if (!run?.phase) return 'the plugin has not answered yet'
    const phase = run.phase === 'Error' ? 'Error, which is retried' : run.phase
    return run.message ? `${phase}: ${run.message}` : phase
  }
  if (step?.analysis && analysis) return `AnalysisRun ${analysis.name} is ${analysis.status || 'Pending'}`
  if (step?.experiment && currentExperiment) return `Experiment ${currentExperiment} has not finished`
  if (weights?.verified === false) return 'the traffic router has not verified the weights yet'
  return step?.setWeight !== undefined || step?.setCanaryScale ? 'waiting for the pods' : ''
}
