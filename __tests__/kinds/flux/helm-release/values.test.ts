import {describe, expect, test} from '@jest/globals'
import {COMMIT} from '../../../fixtures/commits.js'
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
import {apply, changeEvent, gitRepository, kustomization, releaseWithValues} from '../../../fixtures/kustomization.js'
import {after, ago, editSpec, type Move} from '../../../fixtures/story.js'
import {mergePatch, timestamp, type Manifest} from '../../../lab/manifest.js'
import {MINUTE} from '../../../judge/waiting.js'
import {waitingForCommit} from '../../../judge/revision.js'

const SECOND = 1000
const CHANGED = `ConfigMap/${NAMESPACE}/values configured`
const WAITS = {
  verdict: 'pending',
  reason: expect.stringContaining(`has not read the changed ConfigMap ${NAMESPACE}/values`)
}

function waitAfter(message: string, {goal = {}, earlier = [] as Move[], eventAgeMs = 0} = {}) {
  const changedAt = Date.now() - eventAgeMs
  const {release: deployed, others} = releaseWithValues({})
  const release = after(deployed, ...earlier)
  const root = after(kustomization(), apply(COMMIT, [release]))
  const event = changeEvent(root, message, changedAt)
  const waiting = waitingForCommit([gitRepository(), root, release, ...others, event], {
    timeoutMs: 60 * MINUTE,
    ...goal
  })
  return {release, event, waiting}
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

  test('is read with a spec that the same run changed', () => {
    const {waiting} = waitAfter(`${CHANGED}\nHelmRelease/${NAMESPACE}/web configured`)
    expect(waiting.see().verdict).toBe('rolled_out')
  })

  test('is found in a combined event, and kept when that is overwritten', () => {
    const {event, waiting} = waitAfter(`(combined from similar events): ${CHANGED}`)
    expect(waiting.see()).toMatchObject(WAITS)
    expect(waiting.see({...event, message: 'Health check passed in 1s'})).toMatchObject(WAITS)
  })

  test('counts the interval from the end of an upgrade that was under way', () => {
    const earlier = [deploy(PREVIOUS), begun(5 * MINUTE)]
    const {waiting} = waitAfter(CHANGED, {earlier, eventAgeMs: 4 * MINUTE})
    expect(waiting.after(10 * MINUTE)).toMatchObject(WAITS)
    expect(waiting.after(MINUTE + SECOND).verdict).toBe('rolled_out')
  })

  test('gives up on values that change at every run', () => {
    const {event, waiting} = waitAfter(CHANGED, {goal: {timeoutMs: 4 * MINUTE}})
    waiting.see()
    waiting.after(MINUTE)
    expect(waiting.see({...event, lastTimestamp: timestamp(Date.now() + MINUTE)})).toMatchObject(WAITS)
    expect(waiting.after(MINUTE).verdict).toBe('rolled_out')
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

  test.each([
    [false, 'rolled_out'],
    [true, 'not_applicable']
  ])('gives up on a long interval at half of the timeout; with strict %s that is %s', (strict, verdict) => {
    const {waiting} = waitAfter(CHANGED, {goal: {strict, timeoutMs: 4 * MINUTE}})
    expect(waiting.see()).toMatchObject(WAITS)
    expect(waiting.after(2 * MINUTE)).toMatchObject({verdict, warnings: [expect.stringContaining('may not have read')]})
  })

  test.each([
    ['another name', `ConfigMap/${NAMESPACE}/values-2 configured`],
    ['another kind', `Secret/${NAMESPACE}/values configured`],
    ['another namespace', 'ConfigMap/other/values configured'],
    ['a refusal', `ConfigMap/${NAMESPACE}/values dry-run failed`]
  ])('does not wait for an event about %s', (_, message) => {
    expect(waitAfter(message).waiting.see().verdict).toBe('rolled_out')
  })

  test('does not wait for a suspended release', () => {
    const {waiting} = waitAfter(CHANGED, {earlier: [editSpec({suspend: true})]})
    expect(waiting.see()).toMatchObject({verdict: 'rolled_out', warnings: [expect.stringContaining('suspended')]})
  })

  test('waits for the events to be read, and warns if they may not be', () => {
    const {waiting} = waitAfter('')
    expect(waiting.cannotRead('loading', 'Event').see().verdict).toBe('pending')
    const warnings = [expect.stringContaining('`valuesFrom` is not waited for')]
    expect(waiting.cannotRead('forbidden', 'Event').see()).toMatchObject({verdict: 'rolled_out', warnings})
  })
})
