import {describe, expect, test} from '@jest/globals'
import {pod} from '../../fixtures/pods.js'
import {job} from '../../fixtures/workloads.js'
import type {Asked} from '../fake-view.js'
import {KINDS, PROBE, restarted, waitingFor, workload, type Options} from './parts.js'

const sidecar = (spec: object) => ({podSpec: {initContainers: [{name: 'proxy', ...spec}]}})

describe.each([
  ['Deployment', 'Pod'],
  ['Deployment', 'ReplicaSet'],
  ['StatefulSet', 'Pod'],
  ['DaemonSet', 'Pod'],
  ['DaemonSet', 'ControllerRevision']
] as const)('a %s, where no %s may be read,', (kind, hidden) => {
  const judged = (options: Options, asked?: Asked) =>
    waitingFor(workload(kind, options).objects, asked).cannotRead('forbidden', hidden).see()

  test.each<[string, Options]>([
    ['every container has passed a probe', {}],
    ['only an init container has none', sidecar({})],
    ['a sidecar has one', sidecar({restartPolicy: 'Always', readinessProbe: PROBE})],
    ['minReadySeconds has covered the first ten seconds', {container: {}, patch: {spec: {minReadySeconds: 10}}}]
  ])('may still be between two crashes if %s', (_title, options) => {
    expect(judged(options)).toMatchObject({verdict: 'unverified', reason: expect.stringContaining('two crashes')})
  })

  test('passes without a word if it wants no pod', () => {
    expect(judged({container: {}, wanted: 0})).toMatchObject({verdict: 'rolled_out', warnings: []})
  })

  test.each<[string, Options, Asked, string]>([
    ['a container has no probe', {container: {}}, {}, 'Or give container main such a probe'],
    ['a sidecar has none', sidecar({restartPolicy: 'Always'}), {}, 'container proxy'],
    ['minReadySeconds is short', {container: {}, patch: {spec: {minReadySeconds: 9}}}, {}, 'container main'],
    ['stable-for is set', {}, {stableForMs: 1_000}, 'cannot see containers restart']
  ])('is unverified if %s', (_title, options, asked, says) => {
    const {verdict, reason} = judged(options, asked)
    expect(verdict).toBe('unverified')
    for (const part of [says, `cannot list ${hidden.toLowerCase()}s`, 'Grant that']) expect(reason).toContain(part)
  })
})

describe('pods that may not be read', () => {
  test('leave a Deployment that is short of them unverified', () => {
    const wait = waitingFor(workload('Deployment', {available: 1}).objects).cannotRead('forbidden', 'Pod')
    expect(wait.see()).toMatchObject({verdict: 'unverified', reason: expect.stringContaining('short of pods')})
  })

  const {objects, pod} = workload('Deployment')
  const unfinished = workload('Deployment', {updated: 1, total: 3}).object

  test.each([
    ['between two crashes', [restarted(pod('0', 60), {})], [], 'not seen to recover'],
    ['crashing during the rollout', [unfinished, pod('0', 60, {state: 'crash-loop'})], [], 'not seen to recover'],
    ['to recover', [restarted(pod('0', 60), {})], [pod('0', 60)], 'between two crashes']
  ])('any more, after they were seen %s', (_title, first, then, says) => {
    const wait = waitingFor([...objects, ...first])
    wait.see()
    wait.see(...then)
    wait.cannotRead('forbidden', 'Pod').see(...objects)
    expect(wait.after(60_000)).toMatchObject({verdict: 'unverified', reason: expect.stringContaining(says)})
  })
})

describe('pods that cannot be read for now', () => {
  const failing = (options: Options) =>
    waitingFor(workload('Deployment', options).objects).cannotRead('unreachable', 'Pod')

  test('are waited for, and then leave the workload unverified', () => {
    const wait = failing({container: {}})
    expect([wait.see(), wait.after(29_999), wait.after(1)].map(({verdict}) => verdict)).toEqual([
      'pending',
      'pending',
      'unverified'
    ])
  })

  test.each([
    ['a fresh read worked', true, 20_000, 'pending'],
    ['only a watch worked', false, 20_000, 'unverified'],
    ['nobody asked for long', false, 300_000, 'pending']
  ])('twice, when in between %s', (_title, isConsistent, ms, verdict) => {
    const wait = failing({container: {}})
    wait.see()
    Object.assign(wait.cluster, {unavailable: {}, isConsistent})
    wait.after(ms)
    wait.cluster.isConsistent = true
    expect(wait.cannotRead('unreachable', 'Pod').after(10_000).verdict).toBe(verdict)
  })

  test('are asked for again for a moment where probes stand in, since one may be between two crashes', () => {
    const wait = failing({})
    expect([wait.see(), wait.after(5_000)].map(({verdict}) => verdict)).toEqual(['pending', 'rolled_out'])
    expect(failing({}).atDeadline().verdict).toBe('rolled_out')
  })

  test('let watches suggest a green, which fresh reads do not give without them', () => {
    const wait = waitingFor(workload('Deployment').objects).cannotRead('loading', 'Pod')
    expect(wait.see().verdict).toBe('pending')
    wait.cluster.isConsistent = false
    expect(wait.see().verdict).toBe('rolled_out')
  })
})

describe('on a hub', () => {
  const marked = (key: string, more: object = {}) => ({metadata: {labels: {[key]: 'x', ...more}}})
  const KARMADA = 'propagationpolicy.karmada.io/permanent-id'

  test.each([
    ['Karmada', marked(KARMADA)],
    ['Karmada', {metadata: {annotations: {'clusterpropagationpolicy.karmada.io/name': 'all'}}}],
    ['KubeAdmiral', marked('kubeadmiral.io/propagation-policy-name')],
    ['KubeStellar', marked('kubestellar.io/executing-count')],
    ['kcp', marked('state.workload.kcp.io/east')]
  ])('of %s a workload with no pod is unverified', (hub, patch) => {
    for (const object of [...KINDS.map(kind => workload(kind, {patch}).object), job({}, patch)]) {
      const {verdict, reason} = waitingFor([object]).see()
      expect([verdict, reason]).toEqual(['unverified', expect.stringContaining(`${hub} hands it on to other clusters`)])
    }
  })

  const copy = workload('Deployment', {patch: marked(KARMADA)})

  test.each([
    ['a copy on a member, which has pods', [...copy.objects, copy.pod('0', 60)]],
    ['a Job that ran here', [job({}, marked(KARMADA)), pod(job())]],
    ["a member's Job whose pods are gone", [job({}, marked(KARMADA, {'karmada.io/managed': 'true'}))]],
    ['a workload that wants no pod', [workload('Deployment', {wanted: 0, patch: marked(KARMADA)}).object]],
    ['a workload without such marks', [workload('Deployment', {patch: marked('notkarmada.io/name')}).object]]
  ])('%s passes', (_title, objects) => {
    expect(waitingFor(objects).see().verdict).toBe('rolled_out')
  })

  test("only a Job is excused by a member's label", () => {
    const {object} = workload('Deployment', {patch: marked(KARMADA, {'karmada.io/managed': 'true'})})
    expect(waitingFor([object]).see().verdict).toBe('unverified')
  })

  test('a watch without pods is not believed until a fresh read has agreed', () => {
    const wait = waitingFor(copy.objects)
    const on = (isConsistent: boolean) => Object.assign(wait.cluster, {isConsistent}) && wait.see()
    expect(on(false)).toMatchObject({verdict: 'rolled_out', wantsConsistentRead: true})
    expect([on(true).verdict, on(false).verdict]).toEqual(['unverified', 'unverified'])
  })

  test('pods that may not be read leave it unverified too', () => {
    expect(waitingFor(copy.objects).cannotRead('forbidden', 'Pod').see().verdict).toBe('unverified')
  })
})
