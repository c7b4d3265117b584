import {describe, expect, test} from '@jest/globals'
import {flaggerCanary} from '../../../src/kinds/flagger/canary.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {canary, complaint, primary, primaryDaemonSet, service, target} from '../../fixtures/flagger.js'
import {daemonSet, replicaSet} from '../../fixtures/workloads.js'
import {stepStates} from '../argo-rollouts/watch-rollout.js'
import {Watch} from '../watch.js'

const watchCanary = (...forbidden) => new Watch(flaggerCanary, forbidden)

// The fixtures' interval, and the time allowed for a look.
const ONE_LOOK = 15_000
const OLD = [target(), primary({version: PREVIOUS})]
const NEW = [target(), primary()]
const LATE = primary({updated: 1, deadlineExceededFor: WANTED})
const CONFIGS = {configs: true}
const SUSPENDED = {spec: {suspend: true}}
const WENT_BACK = {status: {lastAppliedSpec: 'promoted'}}
const weight = canaryWeight => canary('Progressing', {}, {status: {canaryWeight}})

describe('at first sight, and once Flagger has had a look', () => {
  test.each([
    ['promoted', [canary('Succeeded'), ...NEW], 'rolled_out', 'rolled_out'],
    ['first installed', [canary('Initialized'), ...NEW], 'rolled_out', 'rolled_out'],
    ['without a status', [canary('', {}, {status: null}), target()], 'progressing', 'progressing'],
    ['Succeeded for the template before', [canary('Succeeded'), ...OLD], 'progressing', 'progressing'],
    ['Initialized for the template before', [canary('Initialized'), ...OLD], 'progressing', 'progressing'],
    ['Succeeded, tracking configs', [canary('Succeeded', CONFIGS), ...NEW], 'progressing', 'rolled_out'],
    [
      'Succeeded before the primary has rolled',
      [canary('Succeeded'), target(), primary({updated: 1})],
      'progressing',
      'progressing'
    ],
    [
      'Succeeded with a primary past its deadline',
      [canary('Succeeded'), target(), LATE, replicaSet(LATE)],
      'failed',
      'failed'
    ],
    ['without its primary', [canary('Succeeded'), target()], 'progressing', 'progressing'],
    ['without its target', [canary('Succeeded'), primary()], 'progressing', 'progressing'],
    ['Promoting', [canary('Promoting'), ...NEW], 'progressing', 'progressing'],
    ['Finalising', [canary('Finalising'), ...NEW], 'progressing', 'progressing'],
    ['Terminating', [canary('Terminating'), ...NEW], 'progressing', 'progressing'],
    ['Failed, perhaps earlier', [canary('Failed'), ...OLD], 'progressing', 'failed'],
    ['Failed in its promotion', [canary('Failed'), ...NEW], 'progressing', 'failed'],
    [
      'Failed, and back on the promoted template',
      [canary('Failed', {}, WENT_BACK), ...NEW],
      'rolled_out',
      'rolled_out'
    ],
    ['Failed, perhaps on a config', [canary('Failed', CONFIGS, WENT_BACK), ...NEW], 'progressing', 'failed'],
    ['at the gate before the rollout', [canary('Waiting'), ...OLD], 'progressing', 'paused'],
    ['at the gate before the promotion', [canary('WaitingPromotion'), ...OLD], 'progressing', 'paused'],
    ['suspended with a change', [canary('Succeeded', {}, SUSPENDED), ...OLD], 'paused', 'paused'],
    ['suspended in mid-run', [canary('Promoting', {}, SUSPENDED), ...NEW], 'paused', 'paused'],
    ['suspended with nothing to do', [canary('Succeeded', {}, SUSPENDED), ...NEW], 'rolled_out', 'rolled_out']
  ])('%s', (_name, [subject, ...others], first, later) => {
    const watch = watchCanary()
    expect([watch.see(subject, ...others).state, watch.after(ONE_LOOK).state]).toEqual([first, later])
  })

  test.each([
    ['1m30s', 95_000],
    ['1s', 15_000],
    [null, 65_000]
  ])('an interval of %s takes %d ms', (interval, ms) => {
    const watch = watchCanary()
    watch.see(canary('Succeeded', CONFIGS, {spec: {analysis: {interval}}}), ...NEW)
    expect([watch.after(ms - 1).state, watch.after(1).state]).toEqual(['progressing', 'rolled_out'])
  })

  test('the wait starts again when the target changes', () => {
    const watch = watchCanary()
    watch.see(canary('Failed'), target({version: '1.1.5'}), OLD[1])
    watch.after(ONE_LOOK - 1)
    watch.see(canary('Failed'), ...OLD)
    expect(watch.after(ONE_LOOK - 1).state).toBe('progressing')
  })

  test("a suspended Canary does not show the last run's steps as this one's", () => {
    const judgement = watchCanary().see(canary('Succeeded', {}, SUSPENDED), ...OLD)
    expect(stepStates(judgement)).toBe('to_come to_come to_come to_come')
  })

  test('names the gate', () => {
    const webhooks = [{name: 'sign-off', type: 'confirm-promotion', url: 'https://gate.example.com/?key=private'}]
    const gated = canary('WaitingPromotion', {}, {spec: {analysis: {webhooks}}})
    const watch = watchCanary()
    watch.see(gated, ...OLD)
    expect(watch.after(ONE_LOOK).message).toMatch(/^awaiting promotion.*sign-off/)
    expect(JSON.stringify(flaggerCanary.resource.trim(gated))).not.toContain('private')
  })
})

describe('a run that is watched', () => {
  test('ends green at once, with its steps and traffic on the way', () => {
    const watch = watchCanary()
    const blind = watch.see(canary('Succeeded', CONFIGS), ...OLD)
    expect(blind.message).toContain('differs from Deployment web at spec.containers[0].image')
    expect(stepStates(blind)).toBe('to_come to_come to_come to_come')

    const shifting = watch.see(weight(20), target({wanted: 2, generation: 2}), OLD[1])
    expect(shifting.message).toBe('analysing at 20% of the traffic')
    expect(shifting.progressive).toMatchObject({
      steps: [
        {description: 'start the canary pods', state: 'done'},
        {description: 'set weight 20%', state: 'current'},
        {description: 'set weight 40%', state: 'to_come'},
        {description: 'promote to the primary', state: 'to_come'}
      ],
      traffic: [{percent: 20}, {percent: 80}]
    })

    const done = watch.see(canary('Succeeded', CONFIGS), target({generation: 3}), primary())
    expect([done.state, stepStates(done)]).toEqual(['rolled_out', 'done done done done'])
  })

  test("ends red at once, at its step, with Flagger's complaints about this run", () => {
    const watch = watchCanary()
    watch.see(weight(40), ...OLD)
    const lost = canary('Failed')
    const judgement = watch.see(
      lost,
      ...OLD,
      complaint(lost, 'Halt web.apps advancement of last week', Date.now() - 600_000),
      complaint(lost, 'Rolling back web.apps failed checks threshold reached 2'),
      complaint(lost, 'Halt web.apps advancement success rate 71% < 99%', Date.now() - 10_000),
      complaint(lost, 'Canary failed! Scaling down web.apps'),
      complaint(canary('Failed', {name: 'other'}), 'Halt other.apps advancement')
    )
    expect(judgement.state).toBe('failed')
    expect(judgement.message).toMatch(/promotion: Halt web.apps advancement success rate 71% < 99%; Rolling back.* 2$/)
    expect(stepStates(judgement)).toBe('done done aborted to_come')
  })

  test('shows a failed check, which is no verdict yet', () => {
    const shaky = canary('Progressing', {}, {status: {canaryWeight: 20, failedChecks: 1}})
    expect(watchCanary().see(shaky, ...OLD, complaint(shaky, 'Halt: too slow', Date.now() + 1000))).toMatchObject({
      state: 'progressing',
      message: 'analysing at 20% of the traffic; 1 of 2 failed checks: Halt: too slow'
    })
  })

  test('ends red without the right to read events', () => {
    const watch = watchCanary('Event')
    watch.see(weight(20), ...OLD)
    expect(watch.warnings).toEqual([])
    expect(watch.see(canary('Failed'), ...OLD).state).toBe('failed')
    expect(watch.warnings).toEqual([expect.stringContaining('events')])
  })

  test.each([
    ['the template', 'Failed', [target({version: '1.3.0'}), OLD[1]]],
    ['only a config', 'Succeeded', [target({}, {metadata: {labels: {'helm.sh/chart': 'web-1.3.0'}}}), primary()]]
  ])('says nothing of a later release that changes %s', (_name, phase, later) => {
    const watch = watchCanary()
    watch.see(weight(20), ...OLD)
    expect(watch.see(canary(phase, CONFIGS), ...later).state).toBe('progressing')
  })

  test('a promotion that was under way may be that of an earlier config', () => {
    const watch = watchCanary()
    watch.see(canary('Finalising', CONFIGS), ...NEW)
    expect(watch.see(canary('Succeeded', CONFIGS), ...NEW).state).toBe('progressing')
  })

  test.each([
    ['stepWeights', {analysis: {stepWeight: null, stepWeights: [1, 5]}}, ['set weight 1%', 'set weight 5%']],
    ['iterations', {analysis: {stepWeight: null, iterations: 5}}, ['analysis, 5 iterations']],
    ['skipAnalysis', {skipAnalysis: true}, []]
  ])('has the steps of %s', (_name, spec, steps) => {
    const {progressive} = watchCanary().see(canary('Progressing', {}, {spec}), ...OLD)
    expect(progressive.steps.slice(1, -1).map(({description}) => description)).toEqual(steps)
  })

  test.each([
    ['Progressing', 'web'],
    ['Promoting', 'web-primary']
  ])('in phase %s has its new pods under %s', (phase, owner) => {
    const watch = watchCanary()
    watch.see(canary(phase), ...NEW, ...NEW.map(each => replicaSet(each)))
    expect(watch.newPods().owner.metadata.ownerReferences[0].name).toBe(owner)
  })
})

describe('other targets', () => {
  test('it replaces its target', () => {
    expect(flaggerCanary.replaces.keysOf(canary('Succeeded', {kind: 'DaemonSet'}))).toEqual(['DaemonSet apps/web'])
  })

  test.each([
    [{}, 'rolled_out'],
    [{version: PREVIOUS}, 'progressing'],
    [{updated: 1}, 'progressing']
  ])('a DaemonSet whose primary has %j', (options, state) => {
    const idle = daemonSet(
      {wanted: 0},
      {spec: {template: {spec: {nodeSelector: {'flagger.app/scale-to-zero': 'true'}}}}}
    )
    expect(watchCanary().see(canary('Succeeded', {kind: 'DaemonSet'}), idle, primaryDaemonSet(options)).state).toBe(
      state
    )
  })

  test.each([
    ['green', 'rolled_out'],
    ['blue', 'progressing']
  ])('a Service whose primary selects %s', (colour, state) => {
    const pair = [service('web', {colour: 'green'}, 11), service('web-primary', {colour}, 12)]
    expect(watchCanary().see(canary('Succeeded', {kind: 'Service'}), ...pair).state).toBe(state)
  })

  test.each([
    ['a Service that may not be read', 'v1'],
    ['a Knative Service', 'serving.knative.dev/v1']
  ])('%s is given one look', (_name, apiVersion) => {
    const watch = watchCanary('Service')
    expect(watch.see(canary('Succeeded', {kind: 'Service'}, {spec: {targetRef: {apiVersion}}})).state).toBe(
      'progressing'
    )
    expect(watch.after(ONE_LOOK).state).toBe('rolled_out')
  })
})
