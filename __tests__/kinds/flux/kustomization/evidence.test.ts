import {describe, expect, test} from '@jest/globals'
import {kustomization as kind} from '../../../../src/kinds/flux/kustomization/kustomization.js'
import {COMMIT, LATER, OLD} from '../../../fixtures/commits.js'
import {manifest} from '../../../fixtures/common.js'
import {ociRepository} from '../../../fixtures/flux.js'
import {apply, checkHealth, failRun, gitRepository, kustomization, startRun} from '../../../fixtures/kustomization.js'
import {writtenAgo} from '../written.js'
import {after, editSpec, type Move} from '../../../fixtures/story.js'
import {deployment} from '../../../fixtures/workloads.js'
import {waitingForCommit} from '../../../judge/revision.js'
import {MINUTE} from '../../../judge/waiting.js'
import {mergePatch, timestamp, type Manifest} from '../../../lab/manifest.js'

const PREFIX = 'kustomize.toolkit.fluxcd.io'
const web = deployment()
const remote = {kubeConfig: {secretRef: {name: 'spoke'}}}
const applying = (objects: Manifest[], spec: object = {}, ...moves: Move[]) =>
  after(kustomization({}, {spec}), apply(COMMIT, objects), ...moves)

describe('on a cluster that we do not read', () => {
  const canary = manifest('flagger.app/v1beta1', 'Canary', {})
  const rollout = manifest('argoproj.io/v1alpha1', 'Rollout', {})
  const named = {apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', namespace: 'apps'}
  const rule = {apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', current: 'true'}

  test.each<[string, object, Manifest[], string]>([
    ['no health check', {}, [web], 'set `wait: true`'],
    ['`wait`', {wait: true}, [web], ''],
    ['a check of the workload', {healthChecks: [named]}, [web], ''],
    ['a check without an API version', {healthChecks: [{...named, apiVersion: undefined}]}, [web], ''],
    [
      'a check of one workload of two',
      {healthChecks: [named]},
      [web, deployment({name: 'api'})],
      'Deployment apps/api'
    ],
    ['a check in another namespace', {healthChecks: [{...named, namespace: 'shop'}]}, [web], 'does not cover'],
    ['a check of another kind', {healthChecks: [{...named, kind: 'StatefulSet'}]}, [web], 'does not cover'],
    [
      'a check of another group',
      {healthChecks: [{...named, apiVersion: 'apps.kruise.io/v1'}]},
      [web],
      'does not cover'
    ],
    ['`wait` and a Canary', {wait: true}, [web, canary], '`healthCheckExprs`'],
    ['`wait` and a Rollout', {wait: true}, [rollout], 'Rollout apps/web'],
    ['`wait` and a rule for Rollouts', {wait: true, healthCheckExprs: [rule]}, [rollout], ''],
    ['a rule but no `wait`', {healthCheckExprs: [rule]}, [rollout], 'set `wait: true`'],
    ['no workloads', {}, [manifest('v1', 'ConfigMap', {})], '']
  ])('with %s', (_name, spec, objects, complaint) => {
    expect(waitingForCommit([gitRepository(), applying(objects, {...remote, ...spec})]).see()).toMatchObject({
      verdict: complaint ? 'unverified' : 'rolled_out',
      reason: expect.stringContaining(complaint)
    })
  })
})

describe('a workload that Flux skips', () => {
  const fetchedAt = Date.now() - MINUTE
  test.each<[string, string, string, number, string]>([
    ['annotations', 'reconcile', 'disabled', -MINUTE, 'unverified'],
    ['labels', 'reconcile', 'Disabled', -MINUTE, 'unverified'],
    ['annotations', 'ssa', 'ignore', MINUTE, 'unverified'],
    ['annotations', 'ssa', 'IfNotPresent', -MINUTE, 'unverified'],
    ['annotations', 'ssa', 'IfNotPresent', MINUTE, 'rolled_out'],
    ['annotations', 'ssa', 'Merge', -MINUTE, 'rolled_out'],
    ['annotations', 'prune', 'disabled', -MINUTE, 'rolled_out']
  ])('with %s %s: %s, made %i ms after the commit, is %s', (where, key, value, ms, verdict) => {
    const metadata = {[where]: {[`${PREFIX}/${key}`]: value}, creationTimestamp: timestamp(fetchedAt + ms)}
    const given = [gitRepository({fetchedAt}), mergePatch(web, {metadata}), applying([web])]
    expect(waitingForCommit(given).see().verdict).toBe(verdict)
  })
})

test('a skipped workload is unverified also where a Rollout drives it', () => {
  const skipped = mergePatch(web, {metadata: {annotations: {[`${PREFIX}/reconcile`]: 'disabled'}}})
  const workloadRef = {apiVersion: 'apps/v1', kind: 'Deployment', name: 'web'}
  const driver = manifest('argoproj.io/v1alpha1', 'Rollout', {}, {spec: {workloadRef}})
  const {workloads} = waitingForCommit([gitRepository(), skipped, driver, applying([web, driver])]).see()
  expect(workloads).toContainEqual(expect.objectContaining({kind: 'Deployment', state: 'unverified'}))
})

test('its labels tell which Kustomization applied an object', () => {
  const labels = {[`${PREFIX}/namespace`]: 'flux-system', [`${PREFIX}/name`]: 'root'}
  expect(kind.applierOf?.(mergePatch(web, {metadata: {labels}}))).toEqual({namespace: 'flux-system', name: 'root'})
  expect(kind.applierOf?.(web)).toBeUndefined()
})

describe('a suspended Kustomization', () => {
  const suspend = editSpec({suspend: true})
  const edit = editSpec({targetNamespace: 'shop'})
  const behind = (...moves: Move[]) => after(kustomization(), apply(OLD, [web]), ...moves)
  const rootOf = (child: Manifest) => after(kustomization({name: 'root'}), apply(COMMIT, [child]))
  const look = (given: Manifest[], files: string[] = []) => {
    const waiting = waitingForCommit([gitRepository({fetchedAt: Date.now() - MINUTE}), web, ...given], {
      onPause: 'succeed'
    })
    waiting.cluster.facts.changedFiles = files
    return waiting
  }

  test.each<[string, Manifest, string[], string]>([
    ['is left behind', behind(suspend), ['other/web.yaml'], 'rolled_out'],
    [
      'is left behind with an edit from before the commit',
      writtenAgo(5 * MINUTE, behind(suspend, edit)),
      [],
      'rolled_out'
    ],
    ['is left behind by a note in its folder', behind(suspend), ['deploy/README.md'], 'rolled_out'],
    [
      'is left behind at the root of the repository',
      behind(editSpec({suspend: true, path: './'})),
      ['a.go'],
      'rolled_out'
    ],
    ['needs a person for an edit by the commit', writtenAgo(0, behind(suspend, edit)), [], 'paused'],
    ['needs a person for an edit after it applied the commit', applying([web], {}, suspend, edit), [], 'paused'],
    ['needs a person for a file in its folder', behind(suspend), ['deploy/web.yaml'], 'paused'],
    ['passes with that file applied', applying([web], {}, suspend), ['deploy/web.yaml'], 'rolled_out']
  ])('%s', (_name, object, files, verdict) => {
    expect(look([object, rootOf(object)], files).see().verdict).toBe(verdict)
  })

  test('goes on needing a person when a later commit comes', () => {
    const object = writtenAgo(0, behind(suspend, edit))
    const waiting = look([object, rootOf(object)])
    waiting.see()
    waiting.after(60 * MINUTE)
    expect(waiting.see(gitRepository({fetched: LATER})).verdict).toBe('paused')
  })

  test.each([
    [COMMIT, 'paused'],
    [OLD, 'rolled_out']
  ])(
    'edited before its own source had the commit, by a Kustomization whose source holds %s, is %s',
    (held, verdict) => {
      const early = gitRepository(
        {name: 'early', fetched: held, fetchedAt: Date.now() - 6 * MINUTE},
        {spec: {suspend: held === OLD}}
      )
      const labels = {[`${PREFIX}/namespace`]: 'apps', [`${PREFIX}/name`]: 'fleet'}
      const object = mergePatch(writtenAgo(5 * MINUTE, applying([web], {}, suspend, edit)), {metadata: {labels}})
      const fleet = after(kustomization({name: 'fleet', source: early}), apply(held, [object]))
      expect(look([early, fleet, object]).see().verdict).toBe(verdict)
    }
  )

  test.each([
    ['is left behind with an edit from just before the commit', MINUTE, 3 * MINUTE, 'rolled_out'],
    ["needs a person for the commit's edit in a rerun", 90 * MINUTE, 89 * MINUTE, 'paused']
  ])("of somebody else's artifact %s", (_name, commitAge, editAge, verdict) => {
    const source = ociRepository()
    const ran = after(kustomization({source}), apply(source.status.artifact.revision, [web]))
    const reader = writtenAgo(editAge, after(ran, suspend, edit))
    const given = [gitRepository({fetchedAt: Date.now() - commitAge}), web, source, reader, rootOf(reader)]
    expect(waitingForCommit(given, {onPause: 'succeed'}).see().verdict).toBe(verdict)
  })

  test.each([
    ['needs a person if the commit edited that', [suspend, editSpec({ref: {semver: '2.x'}})], 'paused'],
    ['passes if it did not', [suspend], 'rolled_out']
  ])('or one with a suspended source %s', (_name, moves, verdict) => {
    const source = after(ociRepository(), ...moves)
    const reader = after(kustomization({source}), apply(source.status.artifact.revision, [web]))
    expect(look([source, reader, rootOf(reader)]).see().verdict).toBe(verdict)
  })
})

describe('a Kustomization that has applied the commit but is not Ready', () => {
  const laterFails = (reason: string, spec: object = {}, ...before: Move[]) =>
    applying([web], spec, ...before, startRun(LATER), checkHealth([web]), failRun(reason))
  const waitingOn = (object: Manifest) => waitingForCommit([gitRepository({fetched: LATER}), web, object])

  test.each<[string, Manifest, string]>([
    ['a later build failed', laterFails('BuildFailed', {...remote, wait: true}), 'rolled_out'],
    ['a later apply failed, and its workloads are seen', laterFails('ReconciliationFailed'), 'rolled_out'],
    ['a later apply failed out of sight', laterFails('ReconciliationFailed', {...remote, wait: true}), 'unverified'],
    ['later pruning failed out of sight', laterFails('PruneFailed', {...remote, wait: true}), 'unverified'],
    ['a later health check failed', laterFails('HealthCheckFailed'), 'unverified'],
    ['its health check failed after passing', laterFails('HealthCheckFailed', {}, apply(LATER, [web])), 'unverified']
  ])('because %s', (_name, object, verdict) => {
    const waiting = waitingOn(object)
    expect(waiting.see().verdict).toBe(verdict === 'rolled_out' ? verdict : 'pending')
    expect(waiting.after(3 * MINUTE).verdict).toBe(verdict)
  })

  test('stays unhealthy while Flux tries again, until that works', () => {
    const failed = laterFails('HealthCheckFailed')
    const waiting = waitingOn(failed)
    const seen = [failed, after(failed, startRun(LATER)), after(failed, apply(LATER, [web]))].map(each =>
      waiting.see(each)
    )
    expect(seen.map(({verdict}) => verdict)).toEqual(['pending', 'pending', 'rolled_out'])
  })
})

test.each<[string, object]>([
  ['attempted the commit, but applied only the one before', {lastAppliedRevision: `main@sha1:${OLD}`}],
  ['has not finished with its present spec', {observedGeneration: 0}],
  ['applied the commit, but has since attempted the one before', {lastAttemptedRevision: `main@sha1:${OLD}`}]
])('a Ready Kustomization that %s has not rolled out', (_name, status) => {
  expect(waitingForCommit([gitRepository(), web, mergePatch(applying([web]), {status})]).see().verdict).toBe('pending')
})
