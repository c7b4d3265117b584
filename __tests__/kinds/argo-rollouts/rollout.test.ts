import {describe, expect, test} from '@jest/globals'
import {
  aborted,
  NEW_HASH,
  OLD_HASH,
  pastDeadline,
  pausedBy,
  previewing,
  RESUMED,
  rollout,
  rolloutReplicaSet,
  updating
} from '../../fixtures/argo-rollouts.js'
import {judgeRollout, watchRollout} from './watch-rollout.js'

const GATED = {steps: [{setWeight: 20}, {pause: {}}]}
const MANUAL = {blueGreen: {autoPromotionEnabled: false}}
const status = fields => ({status: fields})
const NO_PHASE = status({phase: null, message: null})
const RESTART = '2030-01-01T00:00:00Z'

describe('the state of a Rollout', () => {
  const cases = [
    ['Healthy', rollout(), 'rolled_out', /^$/],
    ['Healthy, blue-green', rollout(MANUAL), 'rolled_out', /^$/],
    ['a hash as observed generation', rollout({}, status({observedGeneration: '7d9f8c'})), 'rolled_out', /^$/],
    ['restored from a backup', rollout({}, status({observedGeneration: '41'})), 'rolled_out', /^$/],
    [
      'generation 9 observed of 10',
      rollout({generation: 10}, status({observedGeneration: '9'})),
      'progressing',
      /not seen/
    ],
    ['too few pods updated', rollout({}, updating(), {spec: {replicas: 3}}), 'progressing', /0 of 3 pods updated/],
    [
      'a pod lost',
      rollout({}, status({phase: 'Progressing', availableReplicas: null})),
      'progressing',
      /0 of 1 updated/
    ],
    ['an old pod left', rollout({}, status({phase: 'Progressing', replicas: 2})), 'progressing', /old pods/],
    [
      'an old pod left behind a router',
      rollout({canary: {trafficRouting: {}}}, status({replicas: 2})),
      'rolled_out',
      /^$/
    ],
    ['not yet stable', rollout({}, updating(undefined, {updatedReplicas: 1})), 'progressing', /not marked stable/],
    ['a restart due', rollout({}, {spec: {restartAt: RESTART}}), 'progressing', /restarted/],
    ['a restart done', rollout({}, {spec: {restartAt: RESTART}}, status({restartedAt: RESTART})), 'rolled_out', /^$/],
    ['before the cutover', rollout({blueGreen: {}}, previewing()), 'progressing', /active service/],
    ['after the cutover', rollout({blueGreen: {}}, previewing({activeSelector: NEW_HASH})), 'progressing', /stable/],
    [
      'a pause without end',
      rollout(GATED, updating(1), pausedBy('CanaryPauseStep')),
      'paused',
      /promotion at step 2 of 2/
    ],
    ['blue-green, manual', rollout(MANUAL, previewing(), pausedBy('BlueGreenPause')), 'paused', /^awaiting promotion/],
    [
      'inconclusive',
      rollout(GATED, updating(0), pausedBy('InconclusiveAnalysisRun')),
      'paused',
      /inconclusive analysis/
    ],
    ['just resumed', rollout(GATED, updating(1), pausedBy('CanaryPauseStep'), RESUMED), 'progressing', /resuming/],
    ['paused by hand', rollout(GATED, updating(0), {spec: {paused: true}}), 'paused', /by hand/],
    ['paused by hand when done', rollout(GATED, {spec: {paused: true}}, status({phase: 'Paused'})), 'rolled_out', /^$/],
    [
      'aborted, with a cause',
      rollout(GATED, updating(), aborted('metric failed')),
      'failed',
      /^aborted: metric failed$/
    ],
    ['aborted by a person', rollout(GATED, updating(), aborted()), 'failed', /no cause is recorded/],
    [
      'paused by hand with a pod starting',
      rollout(GATED, {spec: {paused: true}}, status({phase: 'Paused', availableReplicas: null})),
      'progressing',
      /0 of 1 updated/
    ],
    [
      'abort set while still Paused',
      rollout(GATED, updating(1), pausedBy('CanaryPauseStep'), status({abort: true})),
      'failed',
      /aborted at step 2/
    ],
    ['abort overridden', rollout(GATED, updating(), aborted(), status({promoteFull: true})), 'progressing', /in full/],
    ['past its deadline', rollout({}, updating(), pastDeadline()), 'failed', /0 of 1 pods.*ProgressDeadlineExceeded/],
    [
      'aborted by its deadline',
      rollout({}, updating(), pastDeadline(), status({abort: true})),
      'failed',
      /aborted: ProgressD/
    ],
    ['an earlier abort', rollout({generation: 3}, updating(), aborted('', 2)), 'progressing', /revision 2, an earlier/],
    [
      'an earlier deadline',
      rollout({}, updating(), pastDeadline(`web-${OLD_HASH}`)),
      'progressing',
      /earlier ReplicaSet/
    ],
    ['a release that changes no pod', rollout({generation: 5, revision: 2}, updating(), aborted()), 'failed', /aborted/]
  ]

  test.each(cases)('%s', (_name, object, state, message) => {
    expect(judgeRollout(object)).toMatchObject({state, message: expect.stringMatching(message)})
  })

  test.each(cases)('%s, without a stored phase', (_name, object, state) => {
    expect(judgeRollout({...object, status: {...object.status, phase: undefined}}).state).toBe(state)
  })

  test.each([
    ['Healthy', rollout({}, NO_PHASE)],
    ['Progressing', rollout({}, updating(), NO_PHASE)],
    ['Paused', rollout(GATED, updating(1), pausedBy('CanaryPauseStep'), NO_PHASE)],
    ['Degraded', rollout({}, updating(), aborted(), NO_PHASE)]
  ])('computes phase %s', (phase, object) => expect(judgeRollout(object).progressive.phase).toBe(phase))

  test('believes a stored phase that is worse than the counts', () => {
    expect(judgeRollout(rollout({}, status({phase: 'Progressing'}))).state).toBe('progressing')
    expect(judgeRollout(rollout({}, status({phase: 'Degraded', message: 'odd'})))).toMatchObject({state: 'failed'})
  })

  test('names the controller instance that a Rollout without status waits for', () => {
    const labels = {'argo-rollouts.argoproj.io/controller-instance-id': 'blue'}
    expect(watchRollout().see(rollout({}, {metadata: {labels}, status: null})).message).toContain('instance id blue')
  })

  test('says that nothing runs at zero replicas', () => {
    const empty = status({replicas: null, updatedReplicas: null, availableReplicas: null})
    expect(judgeRollout(rollout({}, {spec: {replicas: 0}}, empty))).toMatchObject({
      state: 'rolled_out',
      note: expect.stringMatching(/zero/)
    })
  })

  test('gives the commands that move it on', () => {
    const paused = judgeRollout(rollout(MANUAL, previewing(), pausedBy('BlueGreenPause')))
    expect(paused.nextStep).toContain('`kubectl argo rollouts promote web -n apps`')
    expect(judgeRollout(rollout({}, aborted())).nextStep).toContain('`kubectl argo rollouts retry rollout web -n apps`')
  })

  test('does not fail on the condition that a retry is about to clear', () => {
    const retried = rollout(GATED, updating(), aborted(), status({abort: null}))
    const watch = watchRollout()
    expect(watch.see(retried, rolloutReplicaSet(retried)).state).toBe('progressing')
    expect(watch.after(5_000).state).toBe('failed')
  })
})

describe('pauses that end by themselves', () => {
  const start = Date.parse('2030-01-01T00:00:00Z')
  const step = duration => rollout({steps: [{pause: {duration}}]}, updating(0), pausedBy('CanaryPauseStep', start))
  const blueGreen = strategy => rollout({blueGreen: strategy}, previewing(), pausedBy('BlueGreenPause', start))

  test.each([
    ['a number', step(45), '2030-01-01T00:00:45.000Z'],
    ['a string of digits', step('45'), '2030-01-01T00:00:45.000Z'],
    ['zero', step(0), '2030-01-01T00:00:00.000Z'],
    ["Go's syntax", step('1h30m'), '2030-01-01T01:30:00.000Z'],
    ['autoPromotionSeconds', blueGreen({autoPromotionSeconds: 60}), '2030-01-01T00:01:00.000Z']
  ])('%s', (_name, object, endsAt) => {
    expect(judgeRollout(object)).toMatchObject({state: 'progressing', progressive: {pause: {endsAt}}})
  })

  test.each([
    ['autoPromotionEnabled is false', blueGreen({autoPromotionEnabled: false, autoPromotionSeconds: 60})],
    ['it is also paused by hand', {...step(45), spec: {...step(45).spec, paused: true}}]
  ])('not when %s', (_name, object) => {
    expect(judgeRollout(object)).toMatchObject({state: 'paused', progressive: {pause: {endsAt: ''}}})
  })

  test('the judgement does not change with the clock', () => {
    const watch = watchRollout()
    expect(watch.see(step('1h'), rolloutReplicaSet(step('1h')))).toEqual(watch.after(60_000))
  })
})

describe('the new pods', () => {
  const surging = rollout({}, updating(undefined, {replicas: 4, updatedReplicas: 2, availableReplicas: 3}), {
    spec: {replicas: 3}
  })

  test('are those of the newest ReplicaSet, and only they count as ready', () => {
    const watch = watchRollout()
    expect(watch.see(surging, rolloutReplicaSet(surging, 2)).replicas).toEqual({wanted: 3, updated: 2, ready: 2})
    expect(watch.newPods()).toMatchObject({
      owner: {kind: 'ReplicaSet', metadata: {name: `web-${NEW_HASH}`}},
      label: {key: 'rollouts-pod-template-hash', value: NEW_HASH}
    })
  })

  test('are counted cautiously without it', () => {
    expect(watchRollout('ReplicaSet').see(surging).replicas.ready).toBe(1)
    expect(watchRollout('ReplicaSet').see(rollout(MANUAL, previewing())).replicas.ready).toBe(0)
  })
})
