import type {IMetricResult} from '@kubernetes-models/argo-rollouts/argoproj.io/v1alpha1'
import {listOwned, mapTogether, namespaceOf, optional, timeOf, type Context} from '../../judge/api/index.js'
import type {KubeObject, Resource} from '../../model/kubernetes.js'
import type {FailedMetric} from '../../model/progressive.js'
import {isInconclusive, pauseOf} from './pause.js'
import {isAborted} from './phase.js'
import {analysisRuns, experiments, POD_HASH, revisionOf} from './resources.js'
import type {AnalysisRun, Experiment, Rollout} from './resources.js'

/** What this revision's AnalysisRuns and Experiments add to the Rollout's own status. */
export interface Analyses {
  /** The running one, or the one that went wrong. */
  experiment?: Experiment
  /** The Rollout's own runs that went wrong, newest first. */
  badRuns: AnalysisRun[]
  failedMetrics: FailedMetric[]
}

export const NO_ANALYSES: Analyses = {badRuns: [], failedMetrics: []}

export function wentWrong(phase: string | undefined): boolean {
  return phase === 'Failed' || phase === 'Error' || phase === 'Inconclusive'
}

/** Reads nothing unless an experiment runs or something has stopped the Rollout. */
export function analysesOf(rollout: Rollout, context: Context): Analyses {
  const {canary, blueGreen} = rollout.spec?.strategy ?? {}
  const stopped = isAborted(rollout) || isInconclusive(pauseOf(rollout))
  const analysed = Boolean(
    canary?.analysis ??
    canary?.steps?.find(step => step.analysis) ??
    blueGreen?.prePromotionAnalysis ??
    blueGreen?.postPromotionAnalysis
  )
  const badRuns = stopped && analysed ? badRunsOf(rollout, context) : []
  const experiment = experimentOf(rollout, stopped, context)
  const runs = [...badRuns, ...(experiment ? badRunsOfExperiment(experiment, context) : [])]
  return {experiment, badRuns, failedMetrics: runs.flatMap(failedMetricsOf)}
}

/** `metric error-rate measured 0.31`, for each metric that went wrong. */
export function describeMetrics(metrics: readonly FailedMetric[]): string {
  return metrics
    .map(({metric, phase, measurement, message}) =>
      measurement ? `metric ${metric} measured ${measurement}` : `metric ${metric}: ${message || phase}`
    )
    .join(', ')
}

function badRunsOf(rollout: Rollout, context: Context): AnalysisRun[] {
  const runs = ofThisRevision(analysisRuns, rollout, context)
  // A retry runs an analysis again under the same revision; only the last run of each counts.
  const slotOf = ({metadata: {labels}}: AnalysisRun): string =>
    [labels?.['rollout-type'], labels?.['step-index']].join()
  return runs.filter(run => wentWrong(run.status?.phase) && runs.find(other => slotOf(other) === slotOf(run)) === run)
}

function experimentOf(rollout: Rollout, stopped: boolean, context: Context): Experiment | undefined {
  const running = rollout.status?.canary?.currentExperiment
  const mayHaveEnded = stopped && rollout.spec?.strategy?.canary?.steps?.some(step => step.experiment)
  if (running) return explaining(context, () => [context.view.get(experiments, namespaceOf(rollout), running)])[0]
  // The Rollout drops an experiment's name as soon as it ends, so it is found by its owner.
  const [newest] = mayHaveEnded ? ofThisRevision(experiments, rollout, context) : []
  return wentWrong(newest?.status?.phase) ? newest : undefined
}

function badRunsOfExperiment(experiment: Experiment, context: Context): AnalysisRun[] {
  const bad = experiment.status?.analysisRuns?.filter(({phase}) => wentWrong(phase)) ?? []
  return explaining(context, () =>
    mapTogether(bad, ({analysisRun}) => context.view.get(analysisRuns, namespaceOf(experiment), analysisRun))
  ).filter(run => run !== undefined)
}

/** Newest first. A hash comes back with a rollback, so the revision has to match as well. */
function ofThisRevision<T extends KubeObject>(resource: Resource<T>, rollout: Rollout, context: Context): T[] {
  const [hash, revision] = [rollout.status?.currentPodHash, revisionOf(rollout)]
  const fits = (object: T): boolean =>
    (object.metadata.labels?.[POD_HASH] ?? hash) === hash && (revisionOf(object) ?? revision) === revision
  const createdAt = (object: T): number => timeOf(object.metadata.creationTimestamp) ?? 0
  return explaining(context, () => listOwned(resource, rollout, undefined, context.view))
    .filter(fits)
    .sort((a, b) => createdAt(b) - createdAt(a))
}

function explaining<T>(context: Context, read: () => readonly T[]): readonly T[] {
  return optional(context, 'the analyses and experiments of Rollouts are not shown in full', read) ?? []
}

function failedMetricsOf(run: AnalysisRun): FailedMetric[] {
  // A dry-run metric can fail without any effect on the run.
  const counts = (metric: IMetricResult): boolean => wentWrong(metric.phase) && !metric.dryRun
  return (run.status?.metricResults ?? []).filter(counts).map(metric => {
    const last = metric.measurements?.findLast(({phase}) => wentWrong(phase))
    return {
      analysisRun: run.metadata.name,
      metric: metric.name,
      phase: metric.phase,
      measurement: last?.value ?? '',
      message: metric.message || last?.message || ''
    }
  })
}
