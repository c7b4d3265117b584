import {describe, expect, test} from '@jest/globals'
import {argoRollout} from '../../../src/kinds/argo-rollouts/rollout.js'
import {PRIVATE, searchRolloutIn, WARM} from '../../fixtures/argo-rollouts-timelines.js'
import {aborted, NEW_HASH, pausedBy, previewing, rollout, updating} from '../../fixtures/argo-rollouts.js'
import {mergePatch} from '../../lab/manifest.js'
import {judgeRollout, judgeTimeline, stepStates} from './watch-rollout.js'

const {states, timelines} = searchRolloutIn('apps')

describe('plugin, pause, plugin, weight', () => {
  test.each([
    ['firstApply', 'rolled_out', '', 'skipped skipped skipped skipped'],
    ['success', 'rolled_out', '', 'done done done done'],
    ['pluginFailure', 'failed', `Step Plugin 3 (${WARM}) failed: cache is full`, 'done done aborted to_come'],
    ['userAbort', 'failed', `aborted at step 3 of 4 (plugin ${WARM}): no cause`, 'done done aborted to_come'],
    ['deadline', 'failed', `deadline at step 3 of 4 (plugin ${WARM}): Running: 40% warm`, 'done done current to_come']
  ])('%s is undecided until its last write', (name, state, message, steps) => {
    const judgements = judgeTimeline(timelines[name])
    const last = judgements.pop()
    expect(new Set(judgements.map(each => each.state))).toEqual(new Set(['progressing']))
    expect(last).toMatchObject({state, message: expect.stringContaining(message)})
    expect(stepStates(last)).toBe(steps)
    // A wait that begins only now sees the same.
    expect(stepStates(judgeRollout(timelines[name].at(-1)))).toBe(steps)
  })

  test('success tells each step', () => {
    expect(judgeTimeline(timelines.success).map(({message}) => message)).toEqual([
      'the controller has not seen the new spec yet',
      'step 1 of 4 (plugin example/migrate-index): the plugin has not answered yet',
      'step 2 of 4 (pause 30s)',
      'paused at step 2 of 4 (pause 30s), and resumes by itself',
      'step 3 of 4 (plugin example/warm-cache): the plugin has not answered yet',
      'step 3 of 4 (plugin example/warm-cache): Running: 40% warm',
      'step 4 of 4 (set weight 100%): waiting for the pods',
      'step 4 of 4 (set weight 100%): waiting for the pods',
      'the new revision is not marked stable yet',
      ''
    ])
  })

  test('the status of the revision before shows nothing as done', () => {
    const stale = mergePatch(states.healthy, {metadata: {generation: 3}})
    expect(stepStates(judgeRollout(stale))).toBe('to_come to_come to_come to_come')
    expect(judgeRollout(stale).canary).toBeUndefined()
  })

  test("a plugin's Error is no failure", () => {
    expect(judgeRollout(states.warmingErred)).toMatchObject({
      state: 'progressing',
      message: expect.stringContaining('Error, which is retried: connection refused')
    })
  })

  test('an abort counts before the phase moves', () => {
    const judgement = judgeRollout(states.abortRequested)
    expect([judgement.state, stepStates(judgement)]).toEqual(['failed', 'done done aborted to_come'])
  })

  test('a plugin left Running by a full promotion holds nothing up', () => {
    const judgement = judgeRollout(mergePatch(states.healthy, {status: {canary: states.warming.status.canary}}))
    expect([judgement.state, stepStates(judgement)]).toEqual(['rolled_out', 'done done skipped skipped'])
  })

  test('a disabled plugin is skipped', () => {
    const stepPluginStatuses = [{index: 0, name: 'example/migrate-index', operation: 'Run', disabled: true}]
    const judgement = judgeRollout(mergePatch(states.resumed, {status: {canary: {stepPluginStatuses}}}))
    expect(stepStates(judgement)).toBe('skipped done current to_come')
    expect(judgement.canary).toEqual({stepPluginStatuses})
  })

  test("every field of a plugin's entry is kept but its private status, and its config is dropped", () => {
    const object = states.abortedByUser
    const entries = object.status.canary.stepPluginStatuses.map(entry => ({...entry, status: undefined}))
    expect(judgeRollout(object).canary).toEqual({stepPluginStatuses: entries})
    expect(JSON.stringify(object)).toContain(PRIVATE)
    expect(JSON.stringify(argoRollout.resource.trim(object))).not.toContain(PRIVATE)
  })
})

describe('steps that leave no trace', () => {
  const options = {steps: [{setWeight: 20}, {pause: {}}, {setWeight: 60}]}
  const at = (index, status = {}) => rollout(options, updating(index, status))
  const stopped = rollout(options, updating(), aborted())

  test.each([
    ['an abort is placed where it was last seen', [at(0), at(1), stopped], 'done aborted to_come'],
    ['an abort that nobody saw coming is placed nowhere', [stopped], 'to_come to_come to_come'],
    ['a retry starts over', [at(2), stopped, at(0), stopped], 'aborted to_come to_come'],
    ['a full promotion skips the rest', [at(1), at(3, {promoteFull: true}), rollout(options)], 'done skipped skipped']
  ])('%s', (_name, seen, steps) => expect(stepStates(judgeTimeline(seen).at(-1))).toBe(steps))

  test('an abort after a plugin that was not seen to finish is placed nowhere', () => {
    const unseen = mergePatch(states.migrated, aborted())
    expect(stepStates(judgeTimeline([states.migrating, unseen]).at(-1))).toBe('done to_come to_come to_come')
  })
})

test.each([
  [{setWeight: 0}, 'set weight 0%'],
  [{pause: {duration: 90}}, 'pause 1m30s'],
  [{pause: {}}, 'pause until promoted'],
  [{analysis: {templates: [{templateName: 'errors'}, {templateName: 'latency'}]}}, 'analysis errors, latency'],
  [{experiment: {duration: '5m', templates: []}}, 'experiment 5m'],
  [{setCanaryScale: {replicas: 1}}, 'scale canary to 1 pod'],
  [{setCanaryScale: {weight: 25}}, 'scale canary to 25%'],
  [{setCanaryScale: {matchTrafficWeight: true}}, 'scale canary with its traffic'],
  [{setHeaderRoute: {name: 'testers'}}, 'set header route testers'],
  [{setMirrorRoute: {name: 'shadow'}}, 'set mirror route shadow'],
  [{somethingNew: {}}, 'unknown step']
])('describes %j', (step, description) => {
  expect(judgeRollout(rollout({steps: [step]}, updating(0))).progressive.steps).toEqual([
    {description, state: 'current'}
  ])
})

describe('blue-green stages', () => {
  const blueGreen = {autoPromotionEnabled: false, prePromotionAnalysis: {}, postPromotionAnalysis: {}}
  const pre = status => ({prePromotionAnalysisRunStatus: {name: 'pre', status}})
  const post = status => ({postPromotionAnalysisRunStatus: {name: 'post', status}})

  test.each([
    ['starting', [previewing()], 'current to_come to_come to_come to_come'],
    ['analysing', [previewing(pre('Running'))], 'done current to_come to_come to_come'],
    ['paused', [previewing(pre('Successful')), pausedBy('BlueGreenPause')], 'done done current to_come to_come'],
    ['switched', [previewing({activeSelector: NEW_HASH, ...post('Running')})], 'done done done done current'],
    ['done', [], 'done done done done done'],
    ['failed before the switch', [previewing(pre('Failed')), aborted()], 'done aborted to_come to_come to_come'],
    [
      'failed after it',
      [previewing({...pre('Successful'), ...post('Failed')}), aborted()],
      'done done done done aborted'
    ]
  ])('%s', (_name, patches, steps) => expect(stepStates(judgeRollout(rollout({blueGreen}, ...patches)))).toBe(steps))

  test('only the stages that it has', () => {
    expect(judgeRollout(rollout({blueGreen: {}})).progressive).toMatchObject({
      strategy: 'blue-green',
      steps: [{description: 'start the new pods'}, {description: 'switch service web'}]
    })
  })
})

describe('traffic', () => {
  test('is in percent of maxTrafficWeight, and every field of the canary status is kept', () => {
    const strategy = {trafficRouting: {maxTrafficWeight: 1000}, pingPong: {pingService: 'ping', pongService: 'pong'}}
    const canary = {
      stablePingPong: 'ping',
      currentExperiment: 'trial',
      currentStepAnalysisRunStatus: {name: 'step', status: 'Running'},
      currentBackgroundAnalysisRunStatus: {name: 'background', status: 'Running', message: 'measuring'},
      weights: {
        canary: {weight: 5, podTemplateHash: NEW_HASH},
        stable: {weight: 895},
        additional: [{weight: 100, serviceName: 'trial'}],
        verified: false
      }
    }
    const judgement = judgeRollout(rollout({steps: [{setWeight: 5}], canary: strategy}, updating(0, {canary})))
    expect(judgement.message).toBe('step 1 of 1 (set weight 0.5%): the traffic router has not verified the weights yet')
    expect(judgement.canary).toEqual(canary)
    expect(judgement.progressive).toMatchObject({
      trafficApproximate: false,
      traffic: [
        {role: 'canary', service: 'pong', percent: 0.5},
        {role: 'stable', service: 'ping', percent: 89.5},
        {role: 'additional', service: 'trial', percent: 10}
      ]
    })
  })

  test.each([
    ['at a pause', [updating(1)], [20, 80]],
    ['after the last step', [updating(2)], [100, 0]],
    ['after an abort', [updating(), aborted()], [0, 100]],
    ['once promoted', [], []]
  ])('without a router, %s', (_name, patches, shares) => {
    const {progressive} = judgeRollout(rollout({steps: [{setWeight: 20}, {pause: {}}]}, ...patches))
    expect(progressive.traffic.map(({percent}) => percent)).toEqual(shares)
    expect(progressive.trafficApproximate).toBe(shares.length > 0)
  })
})
