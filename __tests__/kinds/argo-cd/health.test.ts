import {describe, expect, test} from '@jest/globals'
import {
  application,
  compare,
  drift,
  edit,
  entryOf,
  gitSource,
  helmSource,
  REMOTE,
  sync
} from '../../fixtures/argo-cd.js'
import {COMMIT, OLD} from '../../fixtures/commits.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {after, ago, type Move} from '../../fixtures/story.js'
import {deployment} from '../../fixtures/workloads.js'
import {waitingForCommit} from '../../judge/revision.js'
import {MINUTE, Waiting} from '../../judge/waiting.js'
import {mergePatch, type Manifest} from '../../lab/manifest.js'
import {minutesAgo, moved, synced, syncedWithImages, web} from './evidence.js'

const listed = (group: string, kind: string, health?: string) => ({
  ...{group, kind, namespace: 'apps', name: 'other', status: 'Synced'},
  health: health && {status: health}
})
const reports = (health: string, ...others: object[]) => compare(WANTED, 'Synced', {health, others})
const rollout = listed('argoproj.io', 'Rollout')

describe("Argo CD's health on its own cluster", () => {
  test.each<[string, object[], string, string]>([
    ['Healthy', [], 'rolled_out', 'rolled_out'],
    ['Progressing', [], 'pending', 'unverified'],
    ['Degraded', [], 'pending', 'rollout_failed'],
    ['Suspended', [], 'rolled_out', 'rolled_out'],
    ['Unknown', [], 'rolled_out', 'rolled_out'],
    ['Unknown', [listed('serving.knative.dev', 'Service', 'Degraded')], 'pending', 'rollout_failed']
  ])('%s, with %j, is %s, and %s after two minutes', (health, others, first, last) => {
    const waiting = new Waiting([web, moved([synced, reports(health, ...others)])])
    expect(waiting.see().verdict).toBe(first)
    waiting.after(2 * MINUTE)
    expect(waiting.atDeadline().verdict).toBe(last)
  })

  test('is explained by a workload that is still rolling', () => {
    const waiting = new Waiting([deployment({updated: 1}), moved([synced, reports('Progressing')])])
    waiting.see()
    expect(waiting.after(5 * MINUTE).verdict).toBe('pending')
  })

  test.each([
    [0, 'unverified'],
    [2, 'rolled_out']
  ])('says nothing of a Canary that it does not list and we may not read: %i replicas are %s', (wanted, verdict) => {
    const waiting = new Waiting([deployment({wanted}), moved([synced])]).cannotRead('forbidden', 'Canary')
    expect(waiting.see().verdict).toBe(verdict)
  })

  test('is stale under skip-reconcile', () => {
    const frozen = edit({metadata: {annotations: {'argocd.argoproj.io/skip-reconcile': 'true'}}})
    expect(new Waiting([web, moved([synced, reports('Progressing'), frozen])]).see().verdict).toBe('rolled_out')
  })
})

describe("Argo CD's health on another cluster", () => {
  test.each<[string, object, string]>([
    ['a Rollout', rollout, 'rolled_out'],
    ['an Application', listed('argoproj.io', 'Application'), 'unverified'],
    ['a HelmRelease', listed('helm.toolkit.fluxcd.io', 'HelmRelease'), 'unverified']
  ])('Healthy, with %s', (_name, resource, verdict) => {
    expect(new Waiting([moved([synced, reports('Healthy', resource)], REMOTE)]).see().verdict).toBe(verdict)
  })

  test('is not enough for strict', () => {
    expect(new Waiting([moved([synced], REMOTE)], {strict: true}).see().verdict).toBe('unverified')
  })

  test('says nothing of a Canary until Flagger has had time to notice the sync', () => {
    const canary = listed('flagger.app', 'Canary')
    const waiting = new Waiting([moved([ago(10_000, sync(WANTED, [web])), reports('Healthy', canary)], REMOTE)])
    expect([waiting.see().verdict, waiting.after(2 * MINUTE).verdict]).toEqual(['pending', 'rolled_out'])
  })

  test.each(['Progressing', 'Missing'])('%s is waited out, however slow the workloads are', health => {
    const app = moved([synced, reports(health)], REMOTE)
    const waiting = new Waiting([app], {allowUnverified: true})
    waiting.see()
    expect(waiting.after(10 * MINUTE).verdict).toBe('pending')
    expect(waiting.atDeadline().verdict).toBe('timeout')
    expect(waiting.see(after(app, reports('Healthy'))).verdict).toBe('rolled_out')
  })

  test.each([
    ['no workload', []],
    ['only Healthy workloads', [listed('apps', 'Deployment', 'Healthy')]]
  ])('Progressing with %s is unverified after two minutes, and nobody is said to vouch for it', (_name, workloads) => {
    const others = [...workloads, listed('networking.k8s.io', 'Ingress')]
    const progressing = compare(WANTED, 'Synced', {health: 'Progressing', resources: [], others})
    const waiting = new Waiting([moved([synced, progressing], REMOTE)], {allowUnverified: true})
    expect(waiting.see().verdict).toBe('pending')
    expect(waiting.after(2 * MINUTE)).toMatchObject({verdict: 'unverified', caveats: []})
  })

  const suspended = (minutes: number, ...others: object[]) =>
    moved(
      [synced, reports('Suspended', ...others), edit({status: {health: {lastTransitionTime: minutesAgo(minutes)}}})],
      REMOTE
    )

  test.each([
    ['wait', 'pending'],
    ['succeed', 'paused'],
    ['fail', 'rollout_failed']
  ] as const)('Suspended under on-pause: %s is %s', (onPause, verdict) => {
    expect(new Waiting([suspended(0)], {onPause}).see().verdict).toBe(verdict)
  })

  test("Suspended may be a Rollout's timed pause, for five minutes or until the deadline", () => {
    const waiting = new Waiting([suspended(1, rollout)], {onPause: 'succeed'})
    expect([waiting.see().verdict, waiting.atDeadline().verdict]).toEqual(['pending', 'paused'])
    expect(waiting.after(4 * MINUTE).verdict).toBe('paused')
  })

  test.each<[string, Move]>([
    ['Degraded, beside a suspended CronJob', reports('Degraded', listed('batch', 'CronJob', 'Suspended'))],
    ['absent', edit({status: {health: null}})]
  ])('%s holds the wait', (_name, move) => {
    expect(new Waiting([moved([synced, move], REMOTE)]).see().verdict).toBe('pending')
  })

  test.each([
    [[], 'rolled_out'],
    [[listed('argoproj.io', 'Rollout', 'Suspended')], 'pending']
  ])('Suspended for a CronJob and %j is %s', (others, verdict) => {
    expect(new Waiting([suspended(9, listed('batch', 'CronJob', 'Suspended'), ...others)]).see().verdict).toBe(verdict)
  })
})

describe('a destination with a name that only a Secret explains', () => {
  const named = {spec: {destination: {server: null, name: 'prod-eu'}}}
  const tracked = (id: string, options = {}) =>
    deployment({updated: 1, ...options}, {metadata: {annotations: {'argocd.argoproj.io/tracking-id': id}}})
  const labelled = (key: string) => deployment({updated: 1}, {metadata: {labels: {[key]: 'web'}}})
  const ID = 'web:apps/Deployment:apps/web'

  test.each<[string, Manifest, boolean]>([
    ['its mark', tracked(ID), true],
    ['its mark, with its namespace', tracked(`apps_${ID}`), true],
    ["Argo CD's own label", labelled('argocd.argoproj.io/instance'), true],
    ['the label that Helm sets too', labelled('app.kubernetes.io/instance'), false],
    ["another Application's mark", tracked(`hub-${ID}`), false],
    ["the mark of a namesake's", tracked(`team_${ID}`), false],
    ['a mark that was copied from another object', tracked('web:example.com/Shop:apps/web'), false],
    ['its mark from before the destination was moved', tracked(ID, {version: PREVIOUS}), false]
  ])('and a slow Deployment here with %s', (_name, workload, isHere) => {
    expect(new Waiting([workload, moved([syncedWithImages()], named)]).see().verdict).toBe(
      isHere ? 'pending' : 'rolled_out'
    )
  })

  test('stays this cluster when the workload is put back or deleted', () => {
    const app = moved([syncedWithImages()], named)
    const waiting = new Waiting([tracked(ID), app])
    waiting.see()
    expect(waiting.see({removed: web}).reason).toContain('does not exist')
    const putBack = [tracked(ID, {version: PREVIOUS}), after(app, drift(WANTED, [entryOf(web)]))]
    expect(waiting.see(...putBack).reason).toContain('no longer has the image')
  })

  test('is another cluster again once the destination is moved', () => {
    const app = moved([synced], named)
    const waiting = new Waiting([tracked(ID, {updated: 2}), app])
    waiting.see()
    const redirected = after(app, edit({spec: {destination: {name: 'edge'}}}), synced)
    expect(waiting.see(web, redirected).workloads).toEqual([])
  })

  test('needs no right to read workloads on the hub', () => {
    const waiting = new Waiting([moved([synced], named)]).cannotRead('forbidden', 'Deployment')
    expect(waiting.see().verdict).toBe('rolled_out')
  })
})

test('an unfinished Application that its app of apps has pruned is not waited for', () => {
  const mark = {'argocd.argoproj.io/tracking-id': 'root:argoproj.io/Application:apps/web'}
  const child = mergePatch(after(application(gitSource()), sync(OLD)), {metadata: {annotations: mark}})
  const root = (...resources: Manifest[]) =>
    after(application([gitSource(), helmSource()], {name: 'root'}), sync([COMMIT, WANTED], resources))
  const waiting = waitingForCommit([root(child), child])
  expect(waiting.see().verdict).toBe('pending')
  expect(waiting.see(root(), {removed: child}).verdict).toBe('rolled_out')
})
