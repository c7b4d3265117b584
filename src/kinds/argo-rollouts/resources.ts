import type {
  IBlueGreenStrategy,
  ICanaryStatus,
  ICanaryStep,
  ICanaryStrategy,
  IExperimentStatus,
  IMetricResult,
  IRolloutAnalysis,
  IRolloutSpec,
  IRolloutStatus
} from '@kubernetes-models/argo-rollouts/argoproj.io/v1alpha1'
import type {PodTemplate} from '../../judge/api/index.js'
import {defineResource, type KubeObject} from '../../model/kubernetes.js'
import type {CanaryReport} from '../../model/progressive.js'
import {pick} from '../../model/trim.js'

export const REVISION = 'rollout.argoproj.io/revision'
export const POD_HASH = 'rollouts-pod-template-hash'

export interface Rollout extends KubeObject {
  spec?: Omit<IRolloutSpec, 'template'> & {template?: PodTemplate}
  status?: IRolloutStatus
}

export interface AnalysisRun extends KubeObject {
  status?: {phase?: string; metricResults?: IMetricResult[]}
}

export interface Experiment extends KubeObject {
  status?: IExperimentStatus
}

export const rollouts = defineResource<Rollout>(
  'Rollout',
  'rollouts.argoproj.io',
  ['v1alpha1'],
  ({spec = {}, status}) => ({
    spec: {
      ...pick(spec, 'replicas', 'minReadySeconds', 'paused', 'restartAt', 'selector', 'template', 'workloadRef'),
      strategy: {
        canary: spec.strategy?.canary && trimCanaryStrategy(spec.strategy.canary),
        blueGreen: spec.strategy?.blueGreen && trimBlueGreenStrategy(spec.strategy.blueGreen)
      }
    },
    status: status && {...status, canary: status.canary && trimCanaryStatus(status.canary)}
  })
)

export const analysisRuns = defineResource<AnalysisRun>(
  'AnalysisRun',
  'analysisruns.argoproj.io',
  ['v1alpha1'],
  ({status}) => ({
    // The spec holds resolved arguments, and a metric's metadata its resolved query: either may carry a token.
    status: status && {
      phase: status.phase,
      metricResults: status.metricResults?.map(metric => ({
        ...pick(metric, 'name', 'phase', 'message', 'dryRun'),
        measurements: metric.measurements?.map(measurement => pick(measurement, 'phase', 'value', 'message'))
      }))
    }
  })
)

export const experiments = defineResource<Experiment>(
  'Experiment',
  'experiments.argoproj.io',
  ['v1alpha1'],
  ({status}) => ({
    // The reports go through these lists, so one that is null is dropped, and one that is no list shows here.
    status: status && {
      ...status,
      templateStatuses: status.templateStatuses?.filter(Boolean),
      analysisRuns: status.analysisRuns?.filter(Boolean),
      conditions: status.conditions?.filter(Boolean)
    }
  })
)

/** Read as the target of a `workloadRef`. */
export const podTemplates = defineResource<KubeObject & {template?: PodTemplate}>(
  'PodTemplate',
  'podtemplates',
  ['v1'],
  ({template}) => ({template})
)

/** Undefined until the controller has numbered the object. */
export function revisionOf({metadata}: KubeObject): number | undefined {
  const revision = Number.parseInt(metadata.annotations?.[REVISION] ?? '', 10)
  return Number.isNaN(revision) ? undefined : revision
}

function trimCanaryStrategy(canary: ICanaryStrategy): ICanaryStrategy {
  return {
    ...pick(canary, 'pingPong'),
    analysis: trimAnalysis(canary.analysis),
    trafficRouting: canary.trafficRouting && pick(canary.trafficRouting, 'maxTrafficWeight'),
    steps: canary.steps?.map(trimStep)
  }
}

function trimBlueGreenStrategy(blueGreen: IBlueGreenStrategy): IBlueGreenStrategy {
  return {
    ...pick(blueGreen, 'activeService', 'autoPromotionEnabled', 'autoPromotionSeconds'),
    prePromotionAnalysis: trimAnalysis(blueGreen.prePromotionAnalysis),
    postPromotionAnalysis: trimAnalysis(blueGreen.postPromotionAnalysis)
  }
}

// A plugin's config, analysis arguments and header matches may all hold secrets.
function trimStep(step: ICanaryStep): ICanaryStep {
  return {
    ...pick(step, 'setWeight', 'pause', 'setCanaryScale'),
    plugin: step.plugin && pick(step.plugin, 'name'),
    analysis: trimAnalysis(step.analysis),
    experiment: step.experiment && {...pick(step.experiment, 'duration'), templates: []},
    setHeaderRoute: step.setHeaderRoute && pick(step.setHeaderRoute, 'name'),
    setMirrorRoute: step.setMirrorRoute && pick(step.setMirrorRoute, 'name')
  }
}

function trimAnalysis(analysis: IRolloutAnalysis | undefined): IRolloutAnalysis | undefined {
  return analysis && pick(analysis, 'templates')
}

function trimCanaryStatus(canary: ICanaryStatus): CanaryReport {
  const trimmed: CanaryReport = pick(
    canary,
    'currentBackgroundAnalysisRunStatus',
    'currentExperiment',
    'currentStepAnalysisRunStatus',
    'stablePingPong',
    'weights'
  )
  if (canary.stepPluginStatuses) {
    trimmed.stepPluginStatuses = canary.stepPluginStatuses.map(entry =>
      pick(
        entry,
        'index',
        'name',
        'operation',
        'phase',
        'message',
        'executions',
        'backoff',
        'disabled',
        'startedAt',
        'updatedAt',
        'finishedAt'
      )
    )
  }
  return trimmed
}
