import {describe, expect, test} from '@jest/globals'
import {
  aborted,
  analysisRun,
  experiment,
  metric,
  pausedBy,
  rollout,
  rolloutReplicaSet,
  updating
} from '../../fixtures/argo-rollouts.js'
import {ownedBy} from '../../fixtures/common.js'
import {judgeRollout, stepStates, watchRollout} from './watch-rollout.js'

const OPTIONS = {steps: [{setWeight: 20}, {analysis: {}}, {experiment: {templates: []}}]}
const stopped = rollout(OPTIONS, updating(), aborted('Metric "errors" assessed Failed'))
const ERRORS = metric('errors', 'Failed', '0.31')

describe('analyses', () => {
  test('names the metric, the measurement and the step, and leaves out dry runs', () => {
    const metrics = [ERRORS, metric('trial', 'Failed', '9', {dryRun: true}), metric('latency', 'Successful', '20')]
    const run = analysisRun(stopped, 1, metrics)
    const judgement = judgeRollout(stopped, run)
    expect(judgement.message).toBe(
      'aborted at step 2 of 3 (analysis): Metric "errors" assessed Failed; metric errors measured 0.31'
    )
    expect(judgement.progressive.failedMetrics).toEqual([
      {analysisRun: run.metadata.name, metric: 'errors', phase: 'Failed', measurement: '0.31', message: ''}
    ])
  })

  test('gives the error of a metric that could not be measured', () => {
    const broken = {name: 'errors', phase: 'Error', measurements: [{phase: 'Error', message: 'no such host'}]}
    expect(judgeRollout(stopped, analysisRun(stopped, 1, [broken])).message).toContain('metric errors: no such host')
  })

  test('a background analysis belongs to no step', () => {
    const judgement = judgeRollout(stopped, analysisRun(stopped, 'Background', [ERRORS]))
    expect(judgement.progressive.failedMetrics).toHaveLength(1)
    expect(stepStates(judgement)).toBe('to_come to_come to_come')
  })

  const created = (name, creationTimestamp) => ({metadata: {name, creationTimestamp}})
  test.each([
    ['an earlier revision with the same hash', [analysisRun(rollout({...OPTIONS, revision: 1}), 1, [ERRORS])]],
    ['another Rollout', [analysisRun(stopped, 1, [ERRORS], ownedBy(rollout({name: 'other'})))]],
    [
      'the attempt before a retry',
      [
        analysisRun(stopped, 1, [ERRORS], created('first', '2030-01-01T00:00:00Z')),
        analysisRun(stopped, 1, [metric('errors', 'Successful', '0')], created('second', '2030-01-01T01:00:00Z'))
      ]
    ]
  ])('does not blame the run of %s', (_name, runs) => {
    expect(judgeRollout(stopped, ...runs).progressive.failedMetrics).toEqual([])
  })

  test('shows a person what was inconclusive', () => {
    const unsure = rollout(OPTIONS, updating(1), pausedBy('InconclusiveAnalysisRun'))
    expect(judgeRollout(unsure, analysisRun(unsure, 1, [metric('errors', 'Inconclusive', '0.04')]))).toMatchObject({
      state: 'paused',
      message: expect.stringContaining('metric errors measured 0.04'),
      nextStep: expect.stringMatching(/rollouts promote web.*rollouts abort web/)
    })
  })
})

describe('experiments', () => {
  test('reports the whole status of the running one', () => {
    const running = experiment(stopped, 2, {phase: 'Running'})
    const {name} = running.metadata
    const judgement = judgeRollout(rollout(OPTIONS, updating(2, {canary: {currentExperiment: name}})), running)
    expect(judgement.state).toBe('progressing')
    expect(judgement.experiment).toEqual({name, ...running.status})
  })

  test('finds a failed one by its owner, with its step and the metric that failed it', () => {
    const analysisRuns = [{name: 'compare', analysisRun: 'compare-run', phase: 'Failed'}]
    const lost = experiment(stopped, 2, {phase: 'Failed', message: 'the candidate lost', analysisRuns})
    const run = analysisRun(stopped, 2, [ERRORS], {
      metadata: {name: 'compare-run', labels: null, ...ownedBy(lost).metadata}
    })
    expect(judgeRollout(rollout(OPTIONS, updating(), aborted()), lost, run)).toMatchObject({
      state: 'failed',
      message: 'aborted at step 3 of 3 (experiment): the candidate lost; metric errors measured 0.31',
      experiment: {name: lost.metadata.name, phase: 'Failed', analysisRuns}
    })
  })

  test('needs neither labels nor annotations on it', () => {
    const {metadata, ...rest} = experiment(stopped, 2, {phase: 'Failed'})
    const bare = {...rest, metadata: {...metadata, labels: undefined, annotations: undefined}}
    expect(judgeRollout(stopped, bare).experiment).toMatchObject({name: metadata.name, phase: 'Failed'})
  })

  test('does not blame one that the abort cut short', () => {
    expect(judgeRollout(stopped, experiment(stopped, 2, {phase: 'Successful'})).experiment).toBeUndefined()
  })
})

describe('without the right to read them', () => {
  test('the verdict stands, with a warning for each permission', () => {
    const watch = watchRollout('AnalysisRun', 'Experiment')
    expect(watch.see(stopped, rolloutReplicaSet(stopped)).state).toBe('failed')
    expect(watch.warnings).toEqual([expect.stringContaining('analysisruns'), expect.stringContaining('experiments')])
  })

  test.each([
    ['Healthy', rollout(OPTIONS)],
    ['analysing', rollout(OPTIONS, updating(1))],
    ['aborted, and has neither', rollout({steps: [{setWeight: 20}]}, updating(), aborted())]
  ])('nothing is missed of a Rollout that is %s', (_name, object) => {
    const watch = watchRollout('AnalysisRun', 'Experiment')
    watch.see(object, rolloutReplicaSet(object))
    expect(watch.warnings).toEqual([])
  })
})
