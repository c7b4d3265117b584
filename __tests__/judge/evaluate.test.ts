import {describe, expect, test} from '@jest/globals'
import {manifest, ownedBy, PREVIOUS, releasedBy, WANTED} from '../fixtures/common.js'
import {helmRelease} from '../fixtures/flux.js'
import {
  attempt,
  awaitRetry,
  deploy,
  fail,
  helmSucceeds,
  rollBack,
  stall,
  uninstall
} from '../fixtures/helm-controller.js'
import {hookJob} from '../fixtures/hooks.js'
import {NESTED_VERSION, nestedApp, nestedRelease} from '../fixtures/nested.js'
import {pod} from '../fixtures/pods.js'
import {editSpec} from '../fixtures/story.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {deployment, job, replicaSet, statefulSet} from '../fixtures/workloads.js'
import {mergePatch, timestamp, type Manifest} from '../lab/manifest.js'
import {MINUTE, upgrade, Waiting} from './waiting.js'

function complete() {
  const parts = upgrade('is done')
  return {...parts, of: parts.release, given: [...parts.given, ...parts.web.done]}
}

describe("a release's Jobs", () => {
  const {given, of} = complete()
  const run = (kind: string) => job({of, state: 'failed'}, ownedBy(manifest('v1', kind, {})))
  const hook = (options: Parameters<typeof hookJob>[1]) => hookJob(of, {labelled: true, ...options})

  test.each([
    ['a running one is awaited', job({of, state: 'running'}), 'pending'],
    ['a failed one fails it', job({of, state: 'failed'}), 'rollout_failed'],
    ["another release's is left out", job({of: helmRelease({name: 'other'}), state: 'failed'}), 'rolled_out'],
    ["a CronJob's run is left out", run('CronJob'), 'rolled_out'],
    ["an analysis's is left out", run('AnalysisRun'), 'rolled_out'],
    ["a ScaledJob's is left out", run('ScaledJob'), 'rolled_out'],
    ["an earlier release's hook is left out", hook({since: Date.now() - MINUTE}), 'rolled_out'],
    ['a test is left to Flux', hook({event: 'test'}), 'rolled_out'],
    ['its own hook is awaited', hook({state: 'running', event: 'post-upgrade'}), 'pending']
  ])('%s', (_title, object, verdict) => {
    expect(new Waiting([...given, object]).see().verdict).toBe(verdict)
  })

  test('one that failed stays failed when its time to live removes it', () => {
    const failed = job({of, state: 'failed'})
    const wait = new Waiting([...given, failed])
    wait.see()
    expect(wait.see({removed: failed}).verdict).toBe('rollout_failed')
  })
})

describe('the inventory', () => {
  function listing(...entries: Manifest[]) {
    const {before, source, story, web} = fluxUpgrade({})
    return new Waiting([...before, source(), ...web.done, ...story.play(deploy(WANTED, entries))])
  }
  const unmarked = statefulSet({name: 'store', namespace: 'data', available: 1})

  test('shows a workload that should exist, and then judges it even without marks', () => {
    const wait = listing(unmarked)
    expect(wait.see().reason).toContain('StatefulSet data/store: is in the inventory but does not exist')
    expect(wait.see(unmarked).reason).toContain('StatefulSet data/store: 1 of 2 pods ready')
  })

  test('shows a nested release that should exist', () => {
    expect(listing(helmRelease({name: 'child'})).see().reason).toContain('HelmRelease apps/child: is in the inventory')
  })

  test('may list a Job that is gone', () => {
    expect(listing(job()).see().verdict).toBe('rolled_out')
  })

  test('makes a forbidden read of a kind that it lists a usage error', () => {
    expect(listing(job()).cannotRead('forbidden', 'Job').see().verdict).toBe('usage')
  })
})

describe('whose failure it is', () => {
  const late = {updated: 1, total: 3, deadlineExceededFor: WANTED}

  test('a passed deadline in mid-upgrade counts only on a workload that has the new chart label', () => {
    const {given, web} = upgrade('is waiting')
    const labelled = (version: string) =>
      mergePatch(web.next(late), {metadata: {labels: {'helm.sh/chart': `web-${version}`}}})
    expect(new Waiting([...given, labelled(PREVIOUS)]).see().verdict).toBe('pending')
    expect(new Waiting([...given, labelled(WANTED)]).see().verdict).toBe('rollout_failed')
  })

  test('a release gets time to mend a workload that had failed before it', () => {
    const {given, web} = upgrade('is done')
    const stuck = web.next(late)
    stuck.status.conditions[1].lastUpdateTime = timestamp(Date.now() - 60 * MINUTE)
    const wait = new Waiting([...given, stuck])
    expect(wait.see()).toMatchObject({verdict: 'pending', reason: expect.stringContaining('since before this release')})
    expect(wait.after(6 * MINUTE).verdict).toBe('rollout_failed')
  })

  test('workloads are neither shown nor blamed before the upgrade starts', () => {
    const {before, release} = fluxUpgrade({})
    const broken = job({of: release, state: 'failed'})
    expect(new Waiting([...before, broken]).see()).toMatchObject({verdict: 'pending', workloads: []})
  })

  test("what a later version's attempt left broken is awaited and explained, and is not this one's failure", () => {
    const {given, web, story, source} = upgrade('is done', {retries: 1})
    const later = [source('1.3.0'), ...story.play(attempt('1.3.0'), fail(), stall())]
    const crashing = pod(web.newSet, {state: 'crash-loop', restarts: 5})
    const seen = new Waiting([...given, ...later, web.next(late), crashing], {failFast: true}).see()
    expect(seen).toMatchObject({verdict: 'pending', reason: expect.stringContaining('CrashLoopBackOff')})
  })

  test('a deployer that is being deleted is not rolled out', () => {
    const {given, story} = complete()
    const deleted = mergePatch(story.current, {metadata: {deletionTimestamp: timestamp()}})
    expect(new Waiting([...given, deleted]).see().reason).toContain('is being deleted')
  })
})

describe('nested releases', () => {
  test('are followed through HelmReleases and Apps to the last workload', () => {
    const {given, of} = complete()
    const child = nestedRelease(of, {name: 'child', namespace: 'other'})
    const grandchild = nestedApp(child.release, {name: 'grandchild'})
    const wait = new Waiting([...given, ...child.deployed, ...grandchild.deployed])
    const {verdict, workloads} = wait.see(deployment({of: grandchild.app, available: 1}))
    expect(verdict).toBe('pending')
    expect(workloads.map(({kind, name, parent, ready}) => [kind, name, parent, ready])).toEqual([
      ['Deployment', 'web', '', true],
      ['HelmRelease', 'child', '', true],
      ['App', 'grandchild', 'HelmRelease other/child', true],
      ['Deployment', 'grandchild', 'App apps/grandchild', false]
    ])
    expect(wait.see(deployment({of: grandchild.app})).verdict).toBe('rolled_out')
  })

  test('come to an end in a cycle', () => {
    const {given, of, story} = complete()
    const child = nestedRelease(of, {name: 'child'})
    const {verdict, workloads} = new Waiting([...given, ...child.deployed]).see(
      mergePatch(story.current, releasedBy(child.release))
    )
    expect(verdict).toBe('rolled_out')
    expect(workloads.map(({name}) => name)).toEqual(['web', 'child'])
  })

  test('come to an end in a cycle through a kubeconfig', () => {
    const {given, story} = complete()
    const looping = mergePatch(story.current, {
      spec: {kubeConfig: {secretRef: {name: 'self'}}},
      ...releasedBy(story.current)
    })
    const wait = new Waiting([...given, looping], {remoteClusters: true})
    wait.cluster.remotes.self = wait.cluster
    expect(wait.see().verdict).toBe('rolled_out')
  })

  test('are not done while their own spec is unobserved', () => {
    const {given, of} = complete()
    const {story, source} = nestedRelease(of, {name: 'child'})
    const states = story.play(deploy(NESTED_VERSION), editSpec({values: {changed: true}}))
    expect(new Waiting([...given, source, ...states]).see().verdict).toBe('pending')
  })

  test('fail the parent when they give up, with the cause that was seen before', () => {
    const {given, of} = complete()
    const {release, story, source} = nestedRelease(of, {name: 'child'})
    const server = deployment({of: release, available: 0})
    const sick = [server, replicaSet(server), pod(replicaSet(server), {state: 'image-pull'})]
    const wait = new Waiting([...given, source, ...story.play(attempt(NESTED_VERSION)), ...sick])
    expect(wait.see().reason).toContain('ImagePullBackOff')
    const end = wait.see(...sick.map(removed => ({removed})), ...story.play(fail(), uninstall(), stall()))
    expect(end).toMatchObject({verdict: 'rollout_failed', reason: expect.stringContaining('ImagePullBackOff')})
    expect(end.workloads[1]).toMatchObject({name: 'child', problems: [{reason: 'ImagePullBackOff'}]})
  })

  test('with a retry left fail it only under fail-fast or at the deadline', () => {
    const {given, of} = complete()
    const {story, source} = nestedRelease(of, {name: 'child'}, {retries: 3})
    const objects = [...given, source, ...story.play(attempt(NESTED_VERSION), fail(), uninstall(), awaitRetry())]
    expect(new Waiting(objects).see().verdict).toBe('pending')
    expect(new Waiting(objects).atDeadline().verdict).toBe('rollout_failed')
    expect(new Waiting(objects, {failFast: true}).see().verdict).toBe('rollout_failed')
  })

  test('that failed before do not fail a parent whose upgrade has not reached them', () => {
    const {given, release} = upgrade('is waiting')
    const {story, source} = nestedRelease(release, {name: 'child'})
    const failed = story.play(attempt(NESTED_VERSION), fail(), stall())
    expect(new Waiting([...given, source, ...failed], {failFast: true}).see().verdict).toBe('pending')
  })

  test('await a person while suspended', () => {
    const {given, of} = complete()
    const {story, source} = nestedRelease(of, {name: 'child'})
    const objects = [...given, source, ...story.play(editSpec({suspend: true}))]
    expect(new Waiting(objects, {onPause: 'succeed'}).see().verdict).toBe('paused')
  })
})

describe("between Flux's two writes of an outcome", () => {
  test.each([
    ['a failure', [], fail()],
    ['the failure of a retry', [fail(), rollBack(), awaitRetry(), attempt(WANTED)], fail()],
    ['a success', [], helmSucceeds()]
  ])('of %s, the workloads and their problems stay', (_title, earlier, outcome) => {
    const {given, web, story} = upgrade('is waiting', {retries: 3})
    const wait = new Waiting([...given, ...story.play(...earlier), pod(web.newSet, {state: 'image-pull'})])
    wait.see()
    for (const write of story.play(outcome)) {
      expect(wait.see(write).workloads).toMatchObject([{name: 'web', problems: [{reason: 'ImagePullBackOff'}]}])
    }
  })
})

describe("a workload with nothing but Helm's annotations", () => {
  const annotated = (release: string) => {
    const annotations = {'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': 'apps'}
    return deployment({namespace: 'edge', available: 1}, {metadata: {annotations}})
  }
  const {source, story} = fluxUpgrade({})
  const deployed = [source(), ...story.play(deploy(WANTED))]

  test.each([
    ['web', 'pending'],
    ['other', 'rolled_out']
  ])('of the release %s leaves the wait %s', (release, verdict) => {
    expect(new Waiting([...deployed, annotated(release)]).see().verdict).toBe(verdict)
  })

  test('is not searched for once the labels have found a workload', () => {
    const wait = new Waiting(complete().given)
    wait.see()
    expect(wait.cluster.asked.filter(({resource, label}) => resource.kind === 'Deployment' && !label)).toEqual([])
  })
})
