import {describe, expect, test} from '@jest/globals'
import {COMMIT, LATER} from '../../../fixtures/commits.js'
import {NAMESPACE, PREVIOUS} from '../../../fixtures/common.js'
import {
  attempt,
  awaitRetry,
  beginRun,
  deploy,
  fail,
  failBeforeStorage,
  rollBack,
  stall,
  succeed
} from '../../../fixtures/helm-controller.js'
import {statusUpdate} from '../../../fixtures/helm-release-status.js'
import {apply, changeEvent, gitRepository, kustomization, releaseWithValues} from '../../../fixtures/kustomization.js'
import {after, ago, editSpec, type Move} from '../../../fixtures/story.js'
import {mergePatch, timestamp, type Manifest} from '../../../lab/manifest.js'
import {MINUTE} from '../../../judge/waiting.js'
import {waitingForCommit} from '../../../judge/revision.js'
import {unverified} from './parts.js'

const SECOND = 1000
const CHANGED = `ConfigMap/${NAMESPACE}/values configured`
const WAITS = {
  verdict: 'pending',
  reason: expect.stringContaining(`has not read the changed ConfigMap ${NAMESPACE}/values`)
}

function waitAfter(message: string, {goal = {}, earlier = [] as Move[], eventAgeMs = 0} = {}) {
  const changedAt = Date.now() - eventAgeMs
  const {release: deployed, others} = releaseWithValues({})
  const labels = {'kustomize.toolkit.fluxcd.io/name': kustomization().metadata.name}
  const release = after(mergePatch(deployed, {metadata: {labels}}), ...earlier)
  const root = after(kustomization(), apply(COMMIT, [release]))
  const event = changeEvent(root, message, changedAt)
  const waiting = waitingForCommit([gitRepository(), root, release, ...others, event], {
    timeoutMs: 60 * MINUTE,
    ...goal
  })
  return {release, root, event, waiting}
}

const handled = (release: Manifest, msAgo = 0) =>
  mergePatch(release, {status: {lastHandledReconcileAt: new Date(Date.now() - msAgo).toISOString()}})

/** Helm dates a release from its start. */
function begun(msAgo: number): Move {
  return release => {
    const [newest, ...older] = release.status.history
    return [
      mergePatch(release, {status: {history: [{...newest, lastDeployed: timestamp(Date.now() - msAgo)}, ...older]}})
    ]
  }
}

describe('a commit that changes what is behind valuesFrom', () => {
  test('waits for the upgrade', () => {
    const {release, waiting} = waitAfter(`Service/${NAMESPACE}/web configured\n${CHANGED}`)
    expect(waiting.see()).toMatchObject(WAITS)
    const upgrading = after(release, attempt(PREVIOUS))
    expect(waiting.see(upgrading).verdict).toBe('pending')
    expect(waiting.see(after(upgrading, succeed()))).toMatchObject({verdict: 'rolled_out', warnings: []})
  })

  test('fails with the upgrade', () => {
    const {release, waiting} = waitAfter(CHANGED)
    expect(waiting.see()).toMatchObject(WAITS)
    expect(waiting.see(after(release, attempt(PREVIOUS), fail(), stall())).verdict).toBe('rollout_failed')
  })

  test('is not charged with the failure that it may mend', () => {
    const {release, waiting} = waitAfter(CHANGED, {earlier: [ago(MINUTE, attempt(PREVIOUS), fail(), stall())]})
    expect(waiting.see()).toMatchObject(WAITS)
    expect(waiting.see(after(release, deploy(PREVIOUS))).verdict).toBe('rolled_out')
  })

  test.each<[string, Move[], object?]>([
    ['a run that was asked for just before', [release => [handled(release, 8 * SECOND)]]],
    ['an upgrade of the values a while before', [ago(20 * SECOND, deploy(PREVIOUS))]],
    ['an upgrade of the chart just before', [ago(MINUTE, deploy('1.0.0')), ago(8 * SECOND, deploy(PREVIOUS))]],
    ['an earlier attempt that has failed since', [attempt(PREVIOUS), fail(), begun(MINUTE), stall()]],
    ['the rollback of such an attempt', [attempt(PREVIOUS), fail(), begun(MINUTE), rollBack(), stall()]],
    ['an attempt to be retried', [ago(MINUTE, attempt(PREVIOUS), failBeforeStorage(), awaitRetry())], {failFast: true}]
  ])('is not taken as read by %s', (_, earlier, goal = {}) => {
    expect(waitAfter(CHANGED, {earlier, goal}).waiting.see()).toMatchObject(WAITS)
  })

  test('is read by an upgrade of the values alone that began just before the event', () => {
    const {waiting} = waitAfter(CHANGED, {earlier: [ago(5 * SECOND, deploy(PREVIOUS))]})
    expect(waiting.see().verdict).toBe('rolled_out')
  })

  const BOTH = `${CHANGED}\nHelmRelease/${NAMESPACE}/web configured`
  const idleRun = statusUpdate(({metadata: {generation}, status}) => ({
    conditions: {Ready: [true, 'UpgradeSucceeded', status.conditions[0].message]},
    fields: {observedGeneration: generation, lastAttemptedGeneration: generation}
  }))

  test.each<[string, Move[]]>([
    ['an upgrade', [editSpec({values: {a: 1}}), ago(30 * SECOND, deploy(PREVIOUS))]],
    ['a run with nothing to do', [editSpec({timeout: '9m'}), idleRun]]
  ])('is read with a spec that the same run changed, by %s', (_, earlier) => {
    expect(waitAfter(BOTH, {earlier}).waiting.see().verdict).toBe('rolled_out')
  })

  test.each<[string, Move[]]>([
    ['at rest', []],
    ['whose earlier upgrade has just ended', [deploy(PREVIOUS), begun(5 * MINUTE)]]
  ])('is not read by a new label on a release %s', (_, earlier) => {
    expect(waitAfter(BOTH, {earlier}).waiting.see()).toMatchObject(WAITS)
  })

  test('is found in a combined event, and kept when that is overwritten', () => {
    const {event, waiting} = waitAfter(`(combined from similar events): ${CHANGED}`)
    expect(waiting.see()).toMatchObject(WAITS)
    expect(waiting.see({...event, message: 'Health check passed in 1s'})).toMatchObject(WAITS)
  })

  test('is not replaced by an older event once its own is overwritten', () => {
    const {event, waiting} = waitAfter(CHANGED)
    waiting.see()
    expect(waiting.see({...event, lastTimestamp: timestamp(Date.now() - 90 * MINUTE)})).toMatchObject(WAITS)
  })

  test('counts the interval from the end of an upgrade that was under way', () => {
    const earlier = [deploy(PREVIOUS), begun(5 * MINUTE)]
    const {waiting} = waitAfter(CHANGED, {earlier, eventAgeMs: 4 * MINUTE})
    expect(waiting.after(10 * MINUTE)).toMatchObject(WAITS)
    expect(waiting.after(MINUTE + SECOND).verdict).toBe('rolled_out')
  })

  test('is not waited for anew when it counts as changed at every run', () => {
    const {event, waiting} = waitAfter(CHANGED)
    waiting.see()
    waiting.after(10 * MINUTE)
    expect(waiting.see({...event, lastTimestamp: timestamp(Date.now() + 10 * MINUTE)})).toMatchObject(WAITS)
    expect(waiting.after(MINUTE + SECOND).verdict).toBe('rolled_out')
  })

  test.each<[string, (root: Manifest) => Manifest]>([
    ['has applied', root => after(root, apply(LATER, [releaseWithValues({}).release]))],
    ['is applying', root => mergePatch(root, {status: {lastAttemptedRevision: `main@sha1:${LATER}`}})]
  ])('is waited for anew when the Kustomization %s another commit', (_, next) => {
    const {event, root, waiting} = waitAfter(CHANGED)
    waiting.see()
    waiting.after(10 * MINUTE)
    waiting.see(next(root), {...event, lastTimestamp: timestamp(Date.now() + 10 * MINUTE)})
    expect(waiting.after(MINUTE + SECOND).verdict).toBe('pending')
  })

  test('passes after one interval from the change, if that brings no upgrade', () => {
    const {waiting} = waitAfter(CHANGED, {eventAgeMs: 4 * MINUTE})
    expect(waiting.after(6 * MINUTE)).toMatchObject(WAITS)
    expect(waiting.after(MINUTE)).toMatchObject({verdict: 'rolled_out', warnings: []})
  })

  test('asks for a run, and passes when that is over', () => {
    const {release, waiting} = waitAfter(CHANGED, {goal: {reconcile: true}})
    waiting.see()
    expect(waiting.after(1000).reconcileRequests).toMatchObject([{resource: {kind: 'HelmRelease'}}])
    expect(waiting.see(handled(after(release, beginRun()))).verdict).toBe('pending')
    expect(waiting.see(handled(release)).verdict).toBe('rolled_out')
  })

  test('is waited for until the deadline, however long the interval', () => {
    const {waiting} = waitAfter(CHANGED, {goal: {timeoutMs: 4 * MINUTE}})
    waiting.see()
    expect(waiting.after(4 * MINUTE)).toMatchObject(WAITS)
    expect(waiting.atDeadline().verdict).toBe('timeout')
  })

  test.each([
    ['another name', `ConfigMap/${NAMESPACE}/values-2 configured`],
    ['another kind', `Secret/${NAMESPACE}/values configured`],
    ['another namespace', 'ConfigMap/other/values configured'],
    ['a refusal', `ConfigMap/${NAMESPACE}/values dry-run failed`]
  ])('does not wait for an event about %s', (_, message) => {
    expect(waitAfter(message).waiting.see().verdict).toBe('rolled_out')
  })

  test('needs a person if the release is suspended, though Flux calls a request handled', () => {
    const {release, waiting} = waitAfter(CHANGED, {earlier: [editSpec({suspend: true})], goal: {onPause: 'succeed'}})
    expect(waiting.see()).toMatchObject({verdict: 'paused', reason: expect.stringContaining('suspended')})
    expect(waiting.see(handled(release)).verdict).toBe('paused')
  })

  test('leaves alone a suspended release whose values are as they were', () => {
    expect(waitAfter('', {earlier: [editSpec({suspend: true})]}).waiting.see().verdict).toBe('rolled_out')
  })

  test('leaves alone a suspended release whose values an earlier commit changed', () => {
    const {waiting} = waitAfter(CHANGED, {earlier: [editSpec({suspend: true})], eventAgeMs: 20 * MINUTE})
    expect(waiting.see(gitRepository({fetchedAt: Date.now() - MINUTE})).verdict).toBe('rolled_out')
  })

  test.each([
    [NAMESPACE, 'unverified'],
    ['flux-system', 'rolled_out']
  ])('with a role for its namespace alone, and the events of %s forbidden, is %s', (applier, verdict) => {
    const {release, waiting} = waitAfter('', {goal: {namespaces: [NAMESPACE]}})
    const labelled = mergePatch(release, {metadata: {labels: {'kustomize.toolkit.fluxcd.io/namespace': applier}}})
    expect(waiting.cannotRead('forbidden', 'Event').see(labelled).verdict).toBe(verdict)
  })

  test('waits for the events to be read, and is unverified if they may not be', () => {
    const {waiting} = waitAfter('')
    expect(waiting.cannotRead('loading', 'Event').see().verdict).toBe('pending')
    expect(waiting.cannotRead('forbidden', 'Event').see()).toMatchObject(unverified(/events.*`valuesFrom`.*Grant/))
  })

  test('needs no events for a release without valuesFrom', () => {
    const {release, waiting} = waitAfter('')
    const plain = mergePatch(release, {spec: {valuesFrom: null}})
    expect(waiting.cannotRead('forbidden', 'Event').see(plain).verdict).toBe('rolled_out')
  })
})
