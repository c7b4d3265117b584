import {describe, expect, test} from '@jest/globals'
import {
  aborted,
  invalidSpec,
  pastDeadline,
  pausedBy,
  referringTo,
  rollout,
  rolloutReplicaSet,
  updating
} from '../../fixtures/argo-rollouts.js'
import {manifest, PREVIOUS} from '../../fixtures/common.js'
import {daemonSet, deployment, replicaSet} from '../../fixtures/workloads.js'
import {BEHIND, createdAt, NOW, shipped, shipper, SINCE, waitingFor} from '../../judge/rules/shipper.js'
import {MINUTE, naming, Waiting} from '../../judge/waiting.js'
import {mergePatch, timestamp, type Manifest} from '../../lab/manifest.js'
import {judgeRollout, watchRollout} from './watch-rollout.js'

const withSet = (object: Manifest) => [shipped(object), rolloutReplicaSet(object)]

describe('whose failure it is', () => {
  const dated = (object: Manifest, at: number) => {
    const conditions = object.status.conditions.map(each => ({...each, lastUpdateTime: timestamp(at)}))
    return mergePatch(object, {status: {conditions, abortedAt: object.status.abort && timestamp(at)}})
  }

  describe.each([
    ['a missed deadline', pastDeadline()],
    ['an abort', aborted()],
    ['an invalid spec', invalidSpec('no service')]
  ])('%s', (_title, trouble) => {
    const released = (at: number) => {
      const waiting = waitingFor([shipper({since: NOW}), ...withSet(dated(rollout({}, updating(), trouble), at))])
      waiting.see()
      return waiting
    }

    test('since the release fails it', () => expect(released(NOW).after(45_000).verdict).toBe('rollout_failed'))

    test('from before it is given time to mend', () => {
      const waiting = released(SINCE)
      expect(waiting.after(45_000).verdict).toBe('pending')
      expect(waiting.see(...withSet(rollout())).verdict).toBe('rolled_out')
    })

    test('from before it fails once that time is up', () =>
      expect(released(SINCE).after(6 * MINUTE).verdict).toBe('rollout_failed'))
  })
})

describe('an undo', () => {
  const old = rollout({version: PREVIOUS, generation: 1})
  const back = rollout({version: PREVIOUS, generation: 3})

  test('is noticed by the template from before the release', () => {
    const waiting = waitingFor([shipper(BEHIND), ...withSet(old)])
    waiting.see()
    waiting.see(shipper(), ...withSet(rollout({}, updating())))
    expect(waiting.see(...withSet(back)).reason).toMatch(/put back/)
  })

  test.each([
    ['an earlier one', back, 'rollout_failed'],
    ['a new one', rollout({version: '1.2.1', generation: 3}), 'rolled_out']
  ])('of a named Rollout is noticed by its ReplicaSet: %s', (_title, next, verdict) => {
    const waiting = new Waiting([...withSet(old), ...withSet(rollout({}, updating()))], naming(old))
    waiting.see()
    expect(waiting.see(...withSet(next)).verdict).toBe(verdict)
  })

  test('from before the wait holds it', () => {
    const sets = [
      mergePatch(rolloutReplicaSet(back), createdAt(SINCE - MINUTE)),
      mergePatch(rolloutReplicaSet(rollout()), createdAt(SINCE))
    ]
    const result = waitingFor([shipper({until: SINCE + MINUTE}), shipped(back), ...sets]).see()
    expect(result).toMatchObject({verdict: 'pending', reason: expect.stringMatching(/put back/)})
  })

  test.each([
    [
      'Deployment',
      (version: string, generation: number) => deployment({name: 'source', wanted: 0, version, generation})
    ],
    [
      'PodTemplate',
      (version: string, generation: number) =>
        manifest('v1', 'PodTemplate', {name: 'source', generation}, {template: deployment({version}).spec.template})
    ]
  ])('is noticed in the %s of a workloadRef', (_kind, source) => {
    const state = (version: string, generation: number, ...patches: object[]) => {
      const referenced = source(version, generation)
      return [referenced, ...withSet(rollout({version, revision: generation}, referringTo(referenced), ...patches))]
    }
    const waiting = waitingFor([shipper(BEHIND), ...state(PREVIOUS, 1)])
    waiting.see()
    waiting.see(shipper(), ...state('1.2.0', 2, updating()))
    expect(waiting.see(...state(PREVIOUS, 3)).verdict).toBe('rollout_failed')
  })
})

describe('a workloadRef Deployment that keeps its pods', () => {
  const late = deployment({name: 'source', updated: 1, deadlineExceededFor: '1.2.0'})
  const source = (options: object) => deployment({name: 'source', ...options})
  const GATE = [updating(0), pausedBy('CanaryPauseStep')]

  test.each([
    ['is scaled to zero', source({wanted: 0}), [], 'rolled_out'],
    ['has rolled out', source({}), [], 'rolled_out'],
    ['is still rolling', source({updated: 1}), [], 'progressing'],
    ['is still rolling beside a pause', source({updated: 1}), GATE, 'progressing'],
    ['has rolled out beside a pause', source({}), GATE, 'paused'],
    ['is still rolling beside an abort', source({updated: 1}), [aborted()], 'failed'],
    ['has missed its deadline', late, [updating()], 'failed']
  ])('%s', (_title, object, patches, state) => {
    const subject = rollout({steps: [{pause: {}}]}, referringTo(object), ...patches)
    expect(judgeRollout(subject, object, replicaSet(object)).state).toBe(state)
  })

  test('has its pods explained once it is all that is left', () => {
    const object = source({updated: 1})
    const subject = rollout({}, referringTo(object))
    const watch = watchRollout()
    expect(watch.see(subject, rolloutReplicaSet(subject), object, replicaSet(object)).message).toMatch(
      /^Deployment source/
    )
    expect(watch.newPods().label.key).toBe('pod-template-hash')
  })

  test('counts for the pods of a Rollout that has none', () => {
    const subject = rollout({}, referringTo(source({})), {spec: {replicas: 0}})
    expect(judgeRollout(subject, source({}))).toMatchObject({state: 'rolled_out', note: '', replicas: {wanted: 2}})
  })
})

describe('a Rollout that is short of pods', () => {
  const SCALING = {spec: {replicas: 2}, status: {phase: 'Progressing'}}
  const [idle, rolling] = [deployment({name: 'source'}), deployment({name: 'source', updated: 1})]

  test.each([
    ['is only growing once it is promoted', [SCALING], idle, true],
    ['not in an update', [SCALING, {status: {stableRS: 'older'}}], idle, false],
    ['not with old pods', [SCALING, {status: {replicas: 2}}], idle, false],
    ['not while its Deployment rolls', [SCALING], rolling, false],
    ['not for the pods of its Deployment', [], deployment({name: 'source', available: 0}), false]
  ])('%s', (_title, patches, source, lacksOnlyPods) => {
    const judgement = judgeRollout(rollout({}, referringTo(source), ...patches), source)
    expect(judgement).toMatchObject({state: 'progressing', lacksOnlyPods})
  })
})

test.each([
  ['its spec', {metadata: {generation: 3}}],
  ['its workloadRef', referringTo(deployment({generation: 7}), 6)]
])('the pods from before an edit of %s are not its new ones', (_title, edit) => {
  const subject = rollout({}, edit)
  const watch = watchRollout()
  watch.see(subject, rolloutReplicaSet(subject), deployment({generation: 7, wanted: 0}))
  expect(watch.newPods()).toBeUndefined()
})

test('new pods that cannot be told for want of ReplicaSets are not taken for none', () => {
  const watch = watchRollout('ReplicaSet')
  watch.see(rollout())
  expect(() => watch.newPods()).toThrow(/replicasets/)
})

describe('a role that may not read Rollouts', () => {
  const tiered = deployment({}, {spec: {selector: {matchLabels: {tier: 'front'}}}})

  test.each([
    ['a Deployment', [deployment(), replicaSet(deployment())], [], 'rolled_out'],
    ["one beside another app's Rollout", [deployment(), rolloutReplicaSet(rollout({name: 'other'}))], [], 'rolled_out'],
    ['one whose selector fits only in part', [tiered, rolloutReplicaSet(rollout())], [], 'rolled_out'],
    ['a DaemonSet', [daemonSet(), rolloutReplicaSet(rollout())], [], 'rolled_out'],
    [
      "a Deployment whose selector fits a Rollout's ReplicaSet",
      [deployment(), rolloutReplicaSet(rollout())],
      [],
      'unverified'
    ],
    ['one that is scaled to zero', [deployment({wanted: 0})], [], 'unverified'],
    ['one whose ReplicaSets are hidden too', [deployment()], ['ReplicaSet'], 'unverified']
  ])('%s', (_title, objects, hidden, verdict) => {
    const waiting = waitingFor([shipper({helm: false, inventory: [objects[0]]}), ...objects])
    expect(waiting.cannotRead('forbidden', 'Rollout', ...hidden).see().verdict).toBe(verdict)
  })
})
