import {describe, expect, test} from '@jest/globals'
import {argoRollout} from '../../../src/kinds/argo-rollouts/rollout.js'
import {
  aborted,
  invalidSpec,
  NEW_HASH,
  pausedBy,
  referringTo,
  rollout,
  rolloutReplicaSet,
  updating
} from '../../fixtures/argo-rollouts.js'
import {PREVIOUS} from '../../fixtures/common.js'
import {deployment, replicaSet} from '../../fixtures/workloads.js'
import {naming, Waiting} from '../../judge/waiting.js'
import {judgeRollout, watchRollout} from './watch-rollout.js'

const GATED = {steps: [{setWeight: 20}, {pause: {}}]}

describe('a status stamped with the new generation too early', () => {
  const earlier = {...GATED, version: PREVIOUS, generation: 2, revision: 1}
  const finalStates = [
    ['rolled_out', rollout(earlier)],
    ['paused', rollout(earlier, updating(1, {stableRS: 'older'}), pausedBy('CanaryPauseStep'))],
    ['failed', rollout(earlier, aborted('', 1))]
  ]

  test.each(finalStates)('is never %s beside a newer ReplicaSet', (_state, stale) => {
    const watch = watchRollout()
    watch.see(stale, rolloutReplicaSet(stale), rolloutReplicaSet(rollout()))
    expect(watch.after(600_000)).toMatchObject({state: 'progressing', message: expect.stringContaining(NEW_HASH)})
    expect(watch.newPods()).toBeUndefined()
  })

  test.each(finalStates)('has to stay %s for a while when ReplicaSets are forbidden', (state, object) => {
    const watch = watchRollout('ReplicaSet')
    expect(watch.see(object).state).toBe('progressing')
    expect(watch.after(5_000).state).toBe(state)
    expect(watch.warnings).toEqual([expect.stringContaining('replicasets')])
  })

  test('that while starts again with a new generation', () => {
    const watch = watchRollout('ReplicaSet')
    watch.see(rollout())
    watch.after(4_000)
    watch.see(rollout({generation: 3}))
    expect(watch.after(4_000).state).toBe('progressing')
  })

  test("is not confirmed by ReplicaSets that lag behind the Rollout's revision", () => {
    const stale = rollout({version: PREVIOUS, revision: 2})
    expect(watchRollout().see(stale, rolloutReplicaSet(rollout(earlier))).state).toBe('progressing')
  })
})

describe('InvalidSpec', () => {
  const invalid = generation => rollout({generation}, invalidSpec('service "web" not found'))

  test('fails only after two rechecks', () => {
    const watch = watchRollout()
    expect(watch.see(invalid(2))).toMatchObject({state: 'progressing', message: expect.stringMatching(/not found/)})
    expect(watch.after(41_000).state).toBe('progressing')
    expect(watch.after(4_000)).toMatchObject({state: 'failed', message: expect.stringContaining('"web" not found')})
  })

  test('gives a new spec its own grace period', () => {
    const watch = watchRollout()
    watch.see(invalid(2))
    watch.after(40_000)
    watch.see(invalid(3))
    expect(watch.after(40_000).state).toBe('progressing')
  })
})

describe('workloadRef', () => {
  const source = deployment({name: 'web-template', generation: 7, wanted: 0})

  test.each([
    ['seen', 7, [source], 'rolled_out'],
    ['edited since, although the annotation agrees with the status', 6, [source], 'progressing'],
    ['missing', 7, [], 'progressing']
  ])('a Deployment that is %s', (_name, seen, others, state) => {
    expect(judgeRollout(rollout({}, referringTo(source, seen)), ...others).state).toBe(state)
  })

  test('an abort from before the edit does not count', () => {
    expect(judgeRollout(rollout({}, referringTo(source, 6), aborted()), source).state).toBe('progressing')
  })

  test('a ReplicaSet is compared likewise', () => {
    const set = replicaSet(source, {}, {metadata: {generation: 3}})
    expect(judgeRollout(rollout({}, referringTo(set, 2)), set).state).toBe('progressing')
    expect(judgeRollout(rollout({}, referringTo(set, 3)), set).state).toBe('rolled_out')
  })

  test('a PodTemplate that may not be read leaves it unverified', () => {
    const object = rollout({}, referringTo({apiVersion: 'v1', kind: 'PodTemplate', metadata: {name: 'web'}}, 1))
    const waiting = new Waiting([object, rolloutReplicaSet(object)], naming(object)).cannotRead(
      'forbidden',
      'PodTemplate'
    )
    expect(waiting.see().verdict).toBe('pending')
    expect(waiting.after(5_000)).toMatchObject({verdict: 'unverified', reason: expect.stringContaining('podtemplates')})
  })

  test('the Rollout replaces what it refers to', () => {
    expect(argoRollout.replaces.keysOf(rollout({}, referringTo(source)))).toEqual(['Deployment apps/web-template'])
    expect(argoRollout.replaces.keysOf(rollout())).toEqual([])
  })
})
