import {describe, expect, test} from '@jest/globals'
import {COMMIT} from '../../../fixtures/commits.js'
import {NAMESPACE, PREVIOUS} from '../../../fixtures/common.js'
import {attempt, beginRun, deploy, fail, stall, succeed} from '../../../fixtures/helm-controller.js'
import {apply, changeEvent, gitRepository, kustomization, releaseWithValues} from '../../../fixtures/kustomization.js'
import {after, ago, editSpec, type Move} from '../../../fixtures/story.js'
import {mergePatch, type Manifest} from '../../../lab/manifest.js'
import {MINUTE} from '../../waiting.js'
import {waitingForCommit} from '../revision.js'

const CHANGED = `ConfigMap/${NAMESPACE}/values configured`
const WAITS = {
  verdict: 'pending',
  reason: expect.stringContaining(`has not read the changed ConfigMap ${NAMESPACE}/values`)
}

function waitAfter(message: string, {goal = {}, earlier = [] as Move[], eventAgeMs = 0} = {}) {
  const {release: deployed, others} = releaseWithValues({})
  const release = after(deployed, ago(30 * MINUTE, ...earlier))
  const root = after(kustomization(), apply(COMMIT, [release]))
  const event = changeEvent(root, message, Date.now() - eventAgeMs)
  const waiting = waitingForCommit([gitRepository(), root, release, ...others, event], {
    timeoutMs: 60 * MINUTE,
    ...goal
  })
  return {release, waiting}
}

const handled = (release: Manifest) => mergePatch(release, {status: {lastHandledReconcileAt: new Date().toISOString()}})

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
    expect(waiting.see(after(release, attempt(PREVIOUS), fail(), stall())).verdict).toBe('rollout_failed')
  })

  test('is not charged with the failure that it may mend', () => {
    const {release, waiting} = waitAfter(CHANGED, {earlier: [attempt(PREVIOUS), fail(), stall()]})
    expect(waiting.see()).toMatchObject(WAITS)
    expect(waiting.see(after(release, deploy(PREVIOUS))).verdict).toBe('rolled_out')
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
