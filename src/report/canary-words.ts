import type {
  CanaryReport,
  FailedMetric,
  PauseReport,
  ProgressiveReport,
  StepPluginReport,
  StepReport
} from '../model/progressive.js'
import type {WorkloadNode} from '../model/tree.js'
import {count} from '../model/words.js'
import {aside, joined, ticked} from './text.js'
import {between, clockTime} from './time.js'

export const STEP_STATES: Record<StepReport['state'], string> = {
  done: 'done',
  current: 'current',
  to_come: 'to come',
  aborted: 'aborted here',
  skipped: 'skipped'
}

/** `step 3 of 6`; empty once no step is under way. */
export function positionWords({steps}: ProgressiveReport): string {
  const index = steps.findIndex(({state}) => state === 'current' || state === 'aborted')
  if (index < 0) return ''
  return `${steps[index]?.state === 'aborted' ? 'aborted at ' : ''}step ${index + 1} of ${steps.length}`
}

export function pauseWords({reason, endsAt}: PauseReport, now: number): string {
  const end = Date.parse(endsAt)
  if (Number.isNaN(end)) return joined(' ', ['paused until a person moves it on', aside([reason])])
  return joined(' ', [
    `paused until ${clockTime(endsAt)}, ${end > now ? `${between(now, end)} left` : 'due to resume'}`,
    aside([reason])
  ])
}

export function metricWords({analysisRun, metric, phase, measurement, message}: FailedMetric): string {
  const outcome = joined(' ', [`metric ${ticked(metric)} ended ${phase}`, measurement && `at ${ticked(measurement)}`])
  return joined(': ', [joined(' in ', [outcome, ticked(analysisRun)]), message])
}

function trust({progressive, canary}: WorkloadNode): string {
  if (progressive?.trafficApproximate) return 'approximated by pod counts, without a traffic router'
  if (!canary?.weights) return ''
  const {verified} = canary.weights
  if (verified === undefined) return 'the router cannot verify them'
  return verified ? 'verified by the router' : 'not yet verified by the router'
}

/** `20% canary, 80% stable (verified by the router)`. */
export function trafficWords(workload: WorkloadNode): string {
  const shares = (workload.progressive?.traffic ?? []).map(
    ({role, service, percent}) => `${Number(percent.toFixed(2))}% ${role === 'additional' ? service || role : role}`
  )
  return shares.length > 0 ? joined(' ', [shares.join(', '), aside([trust(workload)])]) : ''
}

/** Which Service and which pods each weight goes to. */
export function routeWords({canary, progressive}: WorkloadNode): string {
  const weights = canary?.weights
  if (!weights) {
    const named = (progressive?.traffic ?? []).filter(({service}) => service)
    return named.map(({role, service}) => `${role} ${ticked(service)}`).join(', ')
  }
  const routes = [
    {role: 'canary', ...weights.canary},
    {role: 'stable', ...weights.stable},
    ...(weights.additional ?? []).map(route => ({role: 'additional', ...route}))
  ]
  return routes
    .map(({role, serviceName, podTemplateHash, weight}) =>
      joined(' ', [
        role,
        ticked(serviceName),
        aside([`weight ${weight}`, podTemplateHash && `pods ${podTemplateHash}`])
      ])
    )
    .join(', ')
}

function pluginPhase({operation, phase, disabled}: StepPluginReport, {state}: WorkloadNode): string {
  if (disabled) return 'skipped, the plugin is disabled'
  // Only Run is tried again, and only while the Rollout goes on: its entry outlives an abort or a full promotion.
  const retried = operation === 'Run' && phase === 'Error' && state === 'progressing'
  return retried ? 'Error, being retried' : (phase ?? 'called')
}

/** `Run: Error, being retried: connection refused`. */
export function pluginWords(plugin: StepPluginReport, rollout: WorkloadNode): string {
  return joined(': ', [plugin.operation, pluginPhase(plugin, rollout), plugin.message])
}

/** How often and when a plugin was called. */
export function pluginHistory({executions, backoff, startedAt, updatedAt, finishedAt}: StepPluginReport): string {
  return joined(', ', [
    executions !== undefined && count(executions, 'execution'),
    backoff && `backoff ${backoff}`,
    clockTime(startedAt) && `started ${clockTime(startedAt)}`,
    ![startedAt, finishedAt].includes(updatedAt) && clockTime(updatedAt) && `last called ${clockTime(updatedAt)}`,
    clockTime(finishedAt) && `finished ${clockTime(finishedAt)}`
  ])
}

/** The step and background analysis runs, as label and text. */
export function analysisWords(canary: CanaryReport | undefined): [string, string][] {
  const runs = [
    ['Step analysis', canary?.currentStepAnalysisRunStatus],
    ['Background analysis', canary?.currentBackgroundAnalysisRunStatus]
  ] as const
  return runs.flatMap(([label, run]) =>
    run ? [[label, joined(': ', [`${ticked(run.name)} ${run.status}`, run.message])]] : []
  )
}

export function experimentWords({experiment, canary}: WorkloadNode): string {
  if (!experiment) return ticked(canary?.currentExperiment)
  const available = clockTime(experiment.availableAt)
  const state = joined(' ', [
    ticked(experiment.name),
    experiment.phase,
    aside([available && `available since ${available}`])
  ])
  return joined(': ', [state, experiment.message])
}
