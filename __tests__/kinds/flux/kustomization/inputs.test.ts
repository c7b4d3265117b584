import {describe, expect, test} from '@jest/globals'
import {COMMIT, LATER, OLD} from '../../../fixtures/commits.js'
import {apply, changeEvent, exactEvent, failRun, finishRun, gitRepository} from '../../../fixtures/kustomization.js'
import {kustomization, revisionAt, startRun} from '../../../fixtures/kustomization.js'
import {after, ago, editSpec} from '../../../fixtures/story.js'
import type {Asked} from '../../../judge/fake-view.js'
import {waitingForCommit} from '../../../judge/revision.js'
import {MINUTE} from '../../../judge/waiting.js'
import {mergePatch, timestamp, type Manifest} from '../../../lab/manifest.js'

// The whole second in which the ConfigMap was changed.
const T = Math.floor(Date.now() / 1000) * 1000 - MINUTE
const CONFIGURED = 'ConfigMap/apps/settings configured'
const CREATED = 'ConfigMap/apps/settings created'
const substituting = (optional?: boolean) => ({
  postBuild: {substituteFrom: [{kind: 'ConfigMap', name: 'settings', optional}]}
})

const at = (ms: number, ...moves: Parameters<typeof ago>[1][]) => {
  return (object: Manifest) => ago(0, ...moves)(object, {now: T + ms})
}
/** One whose run took a second, and ended that long after the change. */
const reader = (ms: number, spec: object = {}, namespace = 'apps') =>
  after(kustomization({namespace}, {spec: {...substituting(), ...spec}}), at(ms, apply(COMMIT)))
const writer = after(kustomization({name: 'settings'}), at(0, apply(COMMIT)))
const changed = changeEvent(writer, CONFIGURED, T)
const wait = (given: Manifest[], goal?: Asked) =>
  waitingForCommit([gitRepository({fetchedAt: T - 10_000}), writer, ...given], goal)
const withoutHistory = (object: Manifest) => mergePatch(object, {status: {history: null}})

describe('a commit that changes what is behind substituteFrom', () => {
  test('is waited for until a run that began after it, which reconcile asks for', () => {
    const waiting = wait([reader(-2000), changed], {reconcile: true})
    expect(waiting.see().reason).toContain(
      'has not applied the changed ConfigMap apps/settings yet (Flux looks every 10m)'
    )
    expect(waiting.after(2000).reconcileRequests).toMatchObject([{name: 'web', occasion: 'ConfigMap apps/settings'}])
    expect(waiting.after(20 * MINUTE).verdict).toBe('pending')
    expect(waiting.see(reader(5000)).verdict).toBe('rolled_out')
  })

  const finished = (ms: number) => exactEvent(reader(0), 'Reconciliation finished in 200ms, next run in 10m0s', T + ms)
  const exactly = exactEvent(writer, CONFIGURED, T + 300)
  const dependent = {dependsOn: [{name: 'settings'}]}
  const rebuilt = (before: string, firstReconciled = T) => {
    const [runs] = reader(0).status.history
    const earlier = {...runs, digest: 'earlier', metadata: {revision: revisionAt(before)}}
    const history = [
      {...runs, firstReconciled: timestamp(firstReconciled)},
      {...earlier, lastReconciled: timestamp(T - 60 * MINUTE)}
    ]
    return mergePatch(reader(0), {status: {history}})
  }
  const answered = (ms: number) => mergePatch(reader(0), {status: {lastHandledReconcileAt: timestamp(T + ms)}})
  const elsewhere = changeEvent(kustomization({name: 'root', namespace: 'flux-system'}), CONFIGURED, T)
  const labels = {'kustomize.toolkit.fluxcd.io/namespace': 'flux-system', 'kustomize.toolkit.fluxcd.io/name': 'root'}

  test.each<[string, Manifest[]]>([
    ['ran in the same second', [reader(0), changed]],
    ['began before it, and ended after', [reader(1000), changed]],
    ['began a moment before it', [reader(0), exactly, finished(450)]],
    ['applies the ConfigMap itself', [reader(0), changeEvent(reader(0), CONFIGURED, T)]],
    ['is applied from another namespace', [mergePatch(reader(0), {metadata: {labels}}), elsewhere]],
    ['could do without it until it was created', [reader(0, substituting(true)), changeEvent(writer, CREATED, T)]],
    ['depends on its writer, but ran before', [reader(-5000, dependent), changed]],
    ['depends on another', [reader(0, {dependsOn: [{name: 'other'}]}), changed]],
    [
      'depends on its writer, but has another source',
      [reader(0, {...dependent, sourceRef: {name: 'own'}}), gitRepository({name: 'own'}), changed]
    ],
    ['built other manifests for the new commit', [rebuilt(OLD), changed]],
    ['built other manifests for an earlier change', [rebuilt(COMMIT, T - MINUTE), changed]],
    ['answered an earlier request', [answered(-5000), changed]],
    ['keeps no history, and may have begun before it', [withoutHistory(reader(5000)), changed]],
    ['has failed to apply it', [after(reader(-2000), at(5000, startRun(COMMIT), failRun('ArtifactFailed'))), changed]]
  ])('is not applied by one that %s', (_name, given) => {
    expect(wait(given).see().reason).toContain('has not applied the changed')
  })

  test.each<[string, Manifest[]]>([
    ['has nothing changed', [reader(0)]],
    ['has another ConfigMap changed', [reader(0), changeEvent(writer, 'ConfigMap/apps/other configured', T)]],
    ['began after it', [reader(2000), changed]],
    ['began a moment after it', [reader(0), exactly, finished(550)]],
    ['depends on its writer', [reader(0, dependent), changed]],
    ['could not be built until it was created', [reader(0), changeEvent(writer, CREATED, T)]],
    ['was created with it', [reader(0), changeEvent(writer, `${CONFIGURED}\nKustomization/apps/web created`, T)]],
    ['watches it, and built other manifests from the same commit', [rebuilt(COMMIT), changed]],
    ['answered a request since', [answered(5000), changed]],
    [
      'keeps no history, and ran longer ago than a run can take',
      [withoutHistory(reader(40_000, {timeout: '30s'})), changed]
    ],
    [
      'has a Secret that counts as changed at every run',
      [reader(5000), after(writer, at(30_000, apply(COMMIT))), changeEvent(writer, CONFIGURED, T + 30_000)]
    ]
  ])('costs no wait for one that %s', (_name, given) => expect(wait(given).see().verdict).toBe('rolled_out'))

  test("counts when it takes the writer back to earlier manifests, or the writer's run is not over", () => {
    const [runs] = writer.status.history
    const of = (first: number, last: number) => ({
      ...runs,
      firstReconciled: timestamp(first),
      lastReconciled: timestamp(last)
    })
    for (const history of [[of(T - 9 * MINUTE, T), of(T - MINUTE, T - MINUTE)], [of(T - 9 * MINUTE, T - MINUTE)]]) {
      expect(wait([mergePatch(writer, {status: {history}}), reader(-2000), changed]).see().verdict).toBe('pending')
    }
  })

  test.each([
    [5000, 'rolled_out'],
    [-1000, 'pending']
  ])('with no history, a run that was seen to begin %i ms after it ends as %s', (ms, verdict) => {
    const running = withoutHistory(after(reader(-9000), at(ms, startRun(COMMIT))))
    const waiting = wait([withoutHistory(reader(-9000)), changed])
    expect([waiting.see().verdict, waiting.see(running).verdict]).toEqual(['pending', 'pending'])
    expect(waiting.see(withoutHistory(after(running, at(9000, finishRun([]))))).verdict).toBe(verdict)
  })

  test.each<[string, object]>([
    ['substitutes', {}],
    ['depends on its writer', dependent]
  ])('is not applied by a failed run of one that %s, under a later commit', (_name, spec) => {
    const before = after(kustomization({}, {spec: {...substituting(), ...spec}}), at(-9000, apply(LATER)))
    const running = after(before, at(5000, startRun(LATER)))
    const waiting = wait([gitRepository({fetched: LATER}), running, changed])
    waiting.see()
    const failed = after(running, at(6000, failRun('ReconciliationFailed')))
    expect(waiting.see(failed).verdict).toBe('pending')
  })

  test('is remembered when its event is overwritten', () => {
    const waiting = wait([reader(-2000), changed])
    waiting.see()
    expect(waiting.see({...changed, message: 'Health check passed'}).verdict).toBe('pending')
  })

  test.each([
    [-2000, 'pending'],
    [5000, 'rollout_failed']
  ])('with fail-fast, a failure %i ms after it ends as %s', (ms, verdict) => {
    const failed = after(reader(-9000), at(ms, startRun(COMMIT), failRun('ReconciliationFailed')))
    expect(wait([failed, changed], {failFast: true}).see().verdict).toBe(verdict)
  })

  test.each([
    [T, 'paused'],
    [T - 20_000, 'rolled_out']
  ])('for a suspended Kustomization, a change at %i is %s', (time, verdict) => {
    const handled = {status: {lastHandledReconcileAt: timestamp()}}
    const suspended = mergePatch(after(reader(-30_000), editSpec({suspend: true})), handled)
    expect(wait([suspended, changeEvent(writer, CONFIGURED, time)], {onPause: 'succeed'}).see().verdict).toBe(verdict)
  })

  test.each([
    ['one that substitutes', {}, 'unverified'],
    ['any other', {postBuild: null}, 'rolled_out']
  ])('when events may not be read: %s', (_name, spec, verdict) => {
    expect(
      wait([reader(0, spec)])
        .cannotRead('forbidden', 'Event')
        .see().verdict
    ).toBe(verdict)
  })

  test('does not pass while events cannot be reached', () => {
    expect(
      wait([reader(0)])
        .cannotRead('unreachable', 'Event')
        .see().verdict
    ).toBe('pending')
  })
})
