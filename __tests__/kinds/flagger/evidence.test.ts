import {describe, expect, test} from '@jest/globals'
import {COMMIT, LATER} from '../../fixtures/commits.js'
import {manifest, PREVIOUS} from '../../fixtures/common.js'
import {canary, complaint, primary, primaryDaemonSet, target} from '../../fixtures/flagger.js'
import {apply, changeEvent, gitRepository, kustomization} from '../../fixtures/kustomization.js'
import {after} from '../../fixtures/story.js'
import {daemonSet, deployment, replicaSet} from '../../fixtures/workloads.js'
import {FakeCluster} from '../../judge/fake-view.js'
import {waitingForCommit} from '../../judge/revision.js'
import {BEHIND, NOW, shipped, shipper, SINCE, waitingFor} from '../../judge/rules/shipper.js'
import {MINUTE, naming, Waiting} from '../../judge/waiting.js'
import {mergePatch, timestamp, type Manifest} from '../../lab/manifest.js'
import {flaggerCanary} from '../../../src/kinds/flagger/canary.js'
import {Watch} from '../watch.js'

const ONE_LOOK = 15_000
const CONFIGS = {configs: true}
const SUSPENDED = {spec: {suspend: true}}
const OLD = [target(), primary({version: PREVIOUS})]
const NEW = [target(), primary()]
const watchCanary = (...forbidden: string[]) => new Watch(flaggerCanary, forbidden)
const since = (at: number) => ({status: {conditions: [{type: 'Promoted', lastUpdateTime: timestamp(at)}]}})

describe('a look that proves nothing', () => {
  const short = primary({wanted: 3, updated: 3, available: 2}, {status: {conditions: primary().status.conditions}})
  const threshold = (primaryReadyThreshold: number) => ({spec: {analysis: {primaryReadyThreshold}}})

  test.each([
    ['a config change', canary('Succeeded', CONFIGS), 'progressing'],
    ['an earlier failure', canary('Failed', CONFIGS), 'progressing'],
    ['a gate', canary('Waiting'), 'progressing'],
    ['but not below primaryReadyThreshold', canary('Succeeded', CONFIGS, threshold(70)), 'rolled_out'],
    ['nor with skipAnalysis', canary('Succeeded', CONFIGS, {spec: {skipAnalysis: true}}), 'rolled_out'],
    ['nor with nothing to track', canary('Succeeded'), 'rolled_out']
  ])('a primary that lacks a pod puts off %s', (_title, subject, state) => {
    const watch = watchCanary()
    watch.see(subject, target(), short, replicaSet(short))
    expect(watch.after(5 * MINUTE).state).toBe(state)
  })

  test('no threshold excuses pods that are not there at all', () => {
    const watch = watchCanary()
    watch.see(canary('Waiting', {}, threshold(50)), target(), primary({wanted: 4, updated: 3, total: 3, available: 3}))
    expect(watch.after(ONE_LOOK).state).toBe('progressing')
  })

  test('the look is counted from when the primary has its pods', () => {
    const watch = watchCanary()
    const quiet = canary('Succeeded', CONFIGS)
    expect(watch.see(quiet, target(), short, replicaSet(short)).message).toMatch(/web-primary has only 2 of 3 pods/)
    watch.after(MINUTE)
    expect([watch.see(quiet, ...NEW).state, watch.after(ONE_LOOK).state]).toEqual(['progressing', 'rolled_out'])
  })

  test('a primary that is only growing does not pass for the Canary', () => {
    const growing = primaryDaemonSet({wanted: 3, updated: 3, available: 2})
    const judgement = watchCanary().see(canary('Succeeded', {...CONFIGS, kind: 'DaemonSet'}), daemonSet(), growing)
    expect(judgement).toMatchObject({state: 'progressing', lacksOnlyPods: false})
  })

  test('a look that broke off with a warning is not counted', () => {
    const watch = watchCanary()
    const quiet = canary('Succeeded', CONFIGS, since(SINCE))
    watch.see(quiet, ...NEW)
    watch.after(10_000)
    watch.see(quiet, ...NEW, complaint(quiet, 'VirtualService web.apps update error'))
    expect(watch.after(10_000)).toMatchObject({state: 'progressing', message: expect.stringMatching(/update error/)})
    expect(watch.after(5_000).state).toBe('rolled_out')
  })
})

describe('confirm-traffic-increase', () => {
  const REFUSAL = 'Halt web.apps advancement waiting for traffic increase approval ask'
  const at = (canaryWeight: number, moved = NOW - MINUTE, type = 'confirm-traffic-increase') =>
    canary(
      'Progressing',
      {},
      {
        spec: {analysis: {webhooks: [{name: 'ask', type}]}},
        status: {canaryWeight, lastTransitionTime: timestamp(moved)}
      }
    )
  const running = [target({wanted: 2}), OLD[1]]
  const refusal = complaint(at(20), REFUSAL, NOW - 5_000)

  test.each([
    ['refuses', [at(20), ...running, refusal], 'paused'],
    ['has not refused', [at(20), ...running], 'progressing'],
    ['refused the step before', [at(20, NOW), ...running, refusal], 'progressing'],
    ['has not been asked since', [at(20), ...running, refusal, complaint(at(20), 'no route', NOW)], 'progressing'],
    ['refused, and a pod is lost', [at(20), target({wanted: 2, available: 0}), OLD[1], refusal], 'progressing']
  ])('a gate that %s', (_title, [subject, ...others], state) => {
    const watch = watchCanary()
    expect([watch.see(subject, ...others).state, watch.after(ONE_LOOK).state]).toEqual(['progressing', state])
  })

  test('names the gate, and gives each step its own look', () => {
    const watch = watchCanary()
    watch.see(at(20), ...running, refusal)
    expect(watch.after(ONE_LOOK)).toMatchObject({
      message: expect.stringMatching(/beyond 20% of the traffic.*ask/),
      progressive: {pause: {reason: 'WaitingTrafficIncrease'}}
    })
    expect(watch.see(at(40), ...running, refusal).state).toBe('progressing')
  })
})

describe('whose failure it is', () => {
  const failedAt = (at: number, ...patches: object[]) =>
    shipped(patches.reduce<Manifest>(mergePatch, canary('Failed', {}, since(at))))
  const released = (subject: Manifest) =>
    waitingFor([shipper({since: NOW - MINUTE}), subject, ...OLD], {onPause: 'succeed'})

  test.each([
    ['since the release', NOW, 'rollout_failed'],
    ['from before it', SINCE, 'pending']
  ])('a failure %s', (_title, at, verdict) => {
    const waiting = released(failedAt(at))
    waiting.see()
    expect(waiting.after(ONE_LOOK).verdict).toBe(verdict)
    expect(waiting.after(5 * MINUTE).verdict).toBe('rollout_failed')
  })

  test.each([
    ['since the release stays one', NOW, 'rollout_failed'],
    ['from before it is none', SINCE, 'paused']
  ])('once suspended, a failure %s', (_title, at, verdict) => {
    expect(released(failedAt(at, SUSPENDED)).see().verdict).toBe(verdict)
  })
})

describe('a suspended Canary that tracks a ConfigMap', () => {
  const settings = manifest('v1', 'ConfigMap', {name: 'settings'})
  const held = (ranAt = SINCE - MINUTE) => canary('Succeeded', CONFIGS, mergePatch(SUSPENDED as any, since(ranAt)))
  const applied = (name: string, objects: Manifest[]) => after(kustomization({name}), apply(COMMIT, objects))
  const own = applied('web', [held(), target(), settings])
  const finished = (subject: Manifest, at = NOW) => ({
    ...changeEvent(subject, 'finished', at),
    reason: 'ReconciliationSucceeded'
  })
  const CHANGE = 'ConfigMap/apps/settings configured'
  const beside = [applied('web', [held(), target()]), applied('config', [settings])]

  test.each([
    ['the commit changed it', [own, changeEvent(own, CHANGE, NOW), finished(own)], 'paused'],
    ['it did so through another Kustomization', [...beside, changeEvent(beside[1], CHANGE, NOW)], 'paused'],
    [
      'the commit changed something else',
      [own, changeEvent(own, 'Service/apps/web configured', NOW), finished(own)],
      'rolled_out'
    ],
    ['an earlier commit changed it', [own, changeEvent(own, CHANGE, SINCE), finished(own)], 'rolled_out'],
    ['the change was promoted', [own, changeEvent(own, CHANGE, NOW - MINUTE), held(NOW)], 'rolled_out'],
    ['the change came as a run was ending', [own, changeEvent(own, CHANGE, NOW - 10_000), held(NOW)], 'paused'],
    ['nothing of the commit applies it', [beside[0]], 'rolled_out']
  ])('%s', (_title, objects, verdict) => {
    const given = [gitRepository({fetchedAt: NOW - MINUTE}), held(), ...NEW, ...objects]
    expect(waitingForCommit(given, {onPause: 'succeed'}).see().verdict).toBe(verdict)
  })

  test.each([
    ['there are none', [], NOW - MINUTE],
    ['they are of the run before', [finished(own, SINCE)], NOW - MINUTE],
    ['they are of another Kustomization', [finished(beside[1])], NOW - MINUTE],
    ['some have expired', [finished(own), held(NOW - 200 * MINUTE)], NOW - 90 * MINUTE],
    [
      'one has replaced another',
      [finished(own), changeEvent(own, '(combined from similar events): Health check passed', NOW)],
      NOW - MINUTE
    ]
  ])('is unverified when events do not tell: %s', (_title, objects, fetchedAt) => {
    const waiting = waitingForCommit([gitRepository({fetchedAt}), held(), ...NEW, own, ...objects])
    expect(waiting.see().verdict).toBe('pending')
    expect(waiting.after(3_000)).toMatchObject({
      verdict: 'unverified',
      deployer: {
        message: expect.stringContaining('ConfigMap apps/settings'),
        nextStep: expect.stringContaining('spec.suspend')
      }
    })
  })

  test.each([
    ['a chart that may hold it', shipper(), held(), 'unverified'],
    ['a chart that lists it', shipper({inventory: [held(), settings]}), held(), 'unverified'],
    ['a chart that does not', shipper({inventory: [held()]}), held(), 'rolled_out'],
    ['a chart that was released before the last run', shipper(), held(NOW), 'rolled_out']
  ])('under %s', (_title, deployer, subject, verdict) => {
    expect(waitingFor([deployer, shipped(subject), ...NEW]).see().verdict).toBe(verdict)
  })

  test('a Secret may come from a SealedSecret of its name', () => {
    const subject = mergePatch(held(), {status: {trackedConfigs: {'configmap/settings': null, 'secret/key': 'a'}}})
    const inventory = [subject, manifest('bitnami.com/v1alpha1', 'SealedSecret', {name: 'key'})]
    expect(waitingFor([shipper({inventory}), shipped(subject), ...NEW]).see().verdict).toBe('unverified')
  })

  test.each([
    ['left alone', SINCE, 'rolled_out'],
    ['upgraded', NOW, 'unverified']
  ])('in a Helm release that the commit %s', (_title, at, verdict) => {
    const chart = shipper({chart: 'web', since: at})
    const root = shipper({name: 'root', helm: false, since: NOW, inventory: [chart]})
    const goal = {charts: [], version: '', revision: COMMIT}
    expect(waitingFor([root, chart, shipped(held()), ...NEW], goal).see().verdict).toBe(verdict)
  })

  test.each([
    ['may not be read', COMMIT, [finished(own)], ['Event']],
    ['do not show the end of the run', COMMIT, [changeEvent(own, 'Dependencies are not ready', NOW)], []],
    ['are of a later commit', LATER, [finished(own)], []]
  ])('is unverified when the events %s', (_title, fetched, events, hidden) => {
    const applier = after(kustomization({name: 'web'}), apply(fetched, [held(), target(), settings]))
    const source = gitRepository({fetched, fetchedAt: NOW - MINUTE})
    const waiting = waitingForCommit([source, held(), ...NEW, applier, ...events]).cannotRead('forbidden', ...hidden)
    waiting.see()
    expect(waiting.after(3_000).verdict).toBe('unverified')
  })

  test.each([
    ['a later commit left alone', {later: {commit: LATER}}, {}, {charts: [], revision: COMMIT}],
    ['is no Helm release', {}, {helm: false as const, inventory: [held(), settings]}, {charts: [], revision: COMMIT}],
    ['an awaited chart renders', {chart: 'bundle'}, {}, {charts: ['bundle']}]
  ])('is unverified in an older release that %s', (_title, above, own, goal) => {
    const chart = shipper({chart: 'web', ...own})
    const root = shipper({name: 'root', helm: false, since: NOW, inventory: [chart], ...above})
    expect(waitingFor([root, chart, shipped(held()), ...NEW], goal).see().verdict).toBe('unverified')
  })

  test('named in workloads, it is unverified', () => {
    expect(new Waiting([held(), ...NEW], naming(held())).see().verdict).toBe('unverified')
  })
})

describe('what serves', () => {
  test('the new pods of a promoted Canary are those of its primary', () => {
    const watch = watchCanary()
    watch.see(canary('Succeeded'), ...NEW, ...NEW.map(each => replicaSet(each)))
    expect(watch.newPods().owner.metadata.ownerReferences[0].name).toBe('web-primary')
  })

  test('the report says so when the primary has no pod', () => {
    const subject = canary('Succeeded')
    expect(new Waiting([subject, target(), primary({wanted: 0})], naming(subject)).see().reason).toMatch(/no pod runs/)
  })

  test('a target that is put back has not rolled out, although it matches the primary again', () => {
    const before = [shipped(target({version: PREVIOUS})), shipped(canary('Succeeded'))]
    const waiting = waitingFor([shipper(BEHIND), ...before, OLD[1]])
    waiting.see()
    waiting.see(shipper(), shipped(target()), shipped(canary('Progressing')))
    expect(waiting.see(...before)).toMatchObject({verdict: 'rollout_failed', reason: expect.stringMatching(/put back/)})
  })

  test('the same when only its ReplicaSets show what came before', () => {
    const [old, next] = [target({version: PREVIOUS, generation: 1}), target({generation: 2})]
    const back = target({version: PREVIOUS, generation: 3})
    const waiting = new Waiting(
      [canary('Progressing'), next, replicaSet(old), replicaSet(next), OLD[1]],
      naming(canary(''))
    )
    waiting.see()
    expect(waiting.see(canary('Succeeded'), back, replicaSet(back)).verdict).toBe('rollout_failed')
  })

  test('Flagger scaling a DaemonSet down is no return to an earlier template', () => {
    const idle = {spec: {template: {spec: {nodeSelector: {'flagger.app/scale-to-zero': 'true'}}}}}
    const state = (phase: string) => shipped(canary(phase, {kind: 'DaemonSet'}, since(SINCE)))
    const waiting = waitingFor([shipper(BEHIND), state('Succeeded'), daemonSet({wanted: 0}, idle), primaryDaemonSet()])
    waiting.see()
    waiting.see(shipper(), state('Progressing'), daemonSet())
    expect(waiting.see(state('Succeeded'), daemonSet({wanted: 0}, idle)).verdict).toBe('rolled_out')
  })
})

describe('a role that may not read Canaries', () => {
  test('nor look for a primary', () => {
    const cluster = Object.assign(new FakeCluster(), {unavailable: {Deployment: 'forbidden'}})
    expect(cluster.pass(context => flaggerCanary.mayDrive?.(deployment() as any, context)).result).toBe(true)
  })

  const idle = {spec: {template: {spec: {nodeSelector: {'flagger.app/scale-to-zero': 'true'}}}}}

  test.each([
    ['a Deployment', [deployment()], 'rolled_out'],
    ['one beside a namesake of a primary', [deployment(), deployment({name: 'web-primary'})], 'rolled_out'],
    ['one with a primary', [deployment(), primary()], 'unverified'],
    ['one that is scaled to zero', [target()], 'unverified'],
    ['a DaemonSet', [daemonSet()], 'rolled_out'],
    ['one with a primary', [daemonSet(), primaryDaemonSet()], 'unverified'],
    ['one that Flagger keeps off all nodes', [daemonSet({wanted: 0}, idle)], 'unverified']
  ])('%s', (_title, objects, verdict) => {
    const waiting = waitingFor([shipper({helm: false, inventory: [objects[0]]}), ...objects])
    expect(waiting.cannotRead('forbidden', 'Canary').see().verdict).toBe(verdict)
  })
})

test.each([
  ['a Service that may not be read', 'v1', {}, 'unverified'],
  ['a Knative Service', 'serving.knative.dev/v1', {}, 'rolled_out'],
  ['a Knative Service, while it is suspended', 'serving.knative.dev/v1', SUSPENDED.spec, 'unverified']
])('a Canary of %s', (_title, apiVersion, spec, verdict) => {
  const subject = canary('Succeeded', {kind: 'Service'}, {spec: {...spec, targetRef: {apiVersion}}})
  const waiting = new Waiting([subject], naming(subject)).cannotRead('forbidden', 'Service')
  waiting.see()
  expect(waiting.after(ONE_LOOK).verdict).toBe(verdict)
})
