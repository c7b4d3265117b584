import {describe, expect, test} from '@jest/globals'
import {applications} from '../../../src/kinds/argo-cd/resource.js'
import {trimObject} from '../../../src/model/trim.js'
import {application, compare, drift, edit, entryOf, failHook, finishSync} from '../../fixtures/argo-cd.js'
import {gitSource, MANUAL, ociSource, REMOTE, resultOf, retrySync, startSync, sync} from '../../fixtures/argo-cd.js'
import {COMMIT, LATER, OLD} from '../../fixtures/commits.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {digestOf} from '../../fixtures/flux.js'
import {after, ago, inTurn, type Move} from '../../fixtures/story.js'
import {deployment, job} from '../../fixtures/workloads.js'
import {waitingForCommit} from '../../judge/revision.js'
import {MINUTE, Waiting} from '../../judge/waiting.js'
import type {Manifest} from '../../lab/manifest.js'
import {minutesAgo, moved, synced, web} from './evidence.js'

const inSync = compare(WANTED, 'Synced', {resources: [web]})
const begun = ago(5 * MINUTE, compare(WANTED, 'OutOfSync'), startSync())
const hookFails = inTurn(begun, ago(4 * MINUTE, failHook(), inSync))
const byHand = (request: object, results: object[] = []) =>
  ago(MINUTE, startSync({sync: request, automated: false}), finishSync('Succeeded', '', results))
const frozen = edit({metadata: {annotations: {'argocd.argoproj.io/skip-reconcile': 'true'}}})
const pin = (targetRevision: string) => edit({spec: {source: {targetRevision}}})

describe('a dry run', () => {
  const planned = {...entryOf(job({name: 'smoke'})), hookType: 'PostSync', hookPhase: 'Succeeded'}
  const dryRun = (...results: object[]) => inTurn(byHand({dryRun: true}, results), inSync)
  const hook = (
    state: 'failed' | 'complete',
    minutes: number,
    annotations: object = {'helm.sh/hook': 'post-upgrade'}
  ) => job({name: 'smoke', state}, {metadata: {annotations, creationTimestamp: minutesAgo(minutes)}})
  const phase = (name: string) => ({'argocd.argoproj.io/hook': name})

  test.each<[string, Move[]]>([
    ['failed', [hookFails]],
    ['being retried', [begun, retrySync()]]
  ])('does not replace a sync that we saw %s', (_name, seen) => {
    const waiting = new Waiting([web, moved(seen)])
    waiting.see()
    expect(waiting.see(moved([hookFails, dryRun()])).verdict).toBe('rollout_failed')
  })

  test.each<[string, Move[], Move[]]>([
    ['failed and then succeeded', [hookFails], [ago(2 * MINUTE, startSync(), finishSync())]],
    ['running, and that succeeded', [begun], [ago(2 * MINUTE, finishSync())]],
    [
      'of one resource',
      [synced, ago(5 * MINUTE, startSync({sync: {resources: [entryOf(web)]}}))],
      [ago(2 * MINUTE, finishSync())]
    ]
  ])('leaves nothing against a sync that we saw %s', (_name, seen, unseen) => {
    const waiting = new Waiting([web, moved(seen)])
    waiting.see()
    expect(waiting.see(moved([...seen, ...unseen, dryRun(planned)])).verdict).toBe('rolled_out')
  })

  test.each<[string, Move[], Manifest[], string]>([
    ['a hook that failed', [hookFails], [hook('failed', 5)], 'rollout_failed'],
    ["a hook of Argo CD's own that failed", [hookFails], [hook('failed', 5, phase('PostSync'))], 'rollout_failed'],
    ['a hook that failed when it was synced again', [synced, hookFails], [hook('failed', 5)], 'rollout_failed'],
    ['a hook that failed and was deleted', [hookFails], [], 'unverified'],
    [
      'a PreSync hook that failed, perhaps for another version',
      [inSync],
      [hook('failed', 5, phase('PreSync'))],
      'unverified'
    ],
    ['a hook that succeeded and was deleted', [synced], [], 'rolled_out'],
    ['a hook that succeeded', [hookFails], [hook('complete', 5)], 'rolled_out'],
    ['a hook that failed before the last good sync', [inSync], [hook('failed', 90)], 'rolled_out']
  ])('that comes before the wait, and after %s', (_name, moves, hooks, verdict) => {
    expect(new Waiting([web, ...hooks, moved([...moves, dryRun(planned)])]).see().verdict).toBe(verdict)
  })

  test('leaves a hook on another cluster unverified, whatever its namesake here says', () => {
    const app = moved([hookFails, dryRun(planned)], REMOTE)
    expect(new Waiting([hook('complete', 5), app]).see().verdict).toBe('unverified')
  })

  test.each([
    ['only runs on a failure', {...planned, hookType: 'SyncFail'}],
    ['runs nothing', {...planned, group: '', kind: 'ServiceAccount'}]
  ])('casts no doubt on a hook that %s', (_name, result) => {
    expect(new Waiting([web, moved([inSync, dryRun(result)])]).see().verdict).toBe('rolled_out')
  })

  test.each([
    [WANTED, 'pending'],
    ['1.0.0', 'rolled_out']
  ])('of %s, after a sync and with other images than the live ones, is %s', (revision, verdict) => {
    const results = [resultOf(deployment({version: '9.9.9'}))]
    const moves = [
      synced,
      compare(revision, 'OutOfSync'),
      byHand({dryRun: true}, results),
      drift(WANTED, [entryOf(web)])
    ]
    expect(new Waiting([web, moved(moves)]).see().verdict).toBe(verdict)
  })

  test('is like a partial sync by hand, which runs no hook either', () => {
    const listed = compare(WANTED, 'Synced', {others: [{...entryOf(hook('failed', 5)), hook: true}]})
    const app = moved([hookFails, byHand({resources: [entryOf(web)]}), listed])
    expect(new Waiting([web, hook('failed', 5), app]).see().verdict).toBe('rollout_failed')
  })
})

describe('a sync from local manifests', () => {
  const local = [compare(WANTED, 'OutOfSync'), byHand({manifests: ['{"password": "hunter2"}']}), inSync]

  test('has not rolled out, although it leaves the Application Synced', () => {
    expect(new Waiting([web, moved(local)]).see()).toMatchObject({
      verdict: 'pending',
      deployer: {runningVersion: '', message: expect.stringContaining('local manifests')}
    })
  })

  test('is over with the next sync', () => {
    expect(new Waiting([web, moved([...local, sync(WANTED, [web])])]).see().verdict).toBe('rolled_out')
  })

  test('leaves none of them in memory', () => {
    expect(JSON.stringify(trimObject(applications, moved(local) as any))).not.toContain('hunter2')
  })
})

describe('an Application that failed at the version before the wait began', () => {
  const fails = (revision: string) =>
    ago(5 * MINUTE, compare(revision, 'OutOfSync'), startSync(), finishSync('Failed', 'denied'))

  test.each<[string, Manifest, string]>([
    ['and was pinned back', moved([fails(WANTED), pin(PREVIOUS), compare(PREVIOUS, 'Synced')]), 'failed'],
    ['and was edited and suspended', moved([fails(WANTED), pin('^1.0.0'), frozen]), 'failed'],
    ['and sees a later version', moved([fails(WANTED), compare('1.2.1', 'OutOfSync')]), 'failed'],
    ['by an OCI tag', after(application(ociSource(WANTED)), fails(digestOf(WANTED)), pin(PREVIOUS)), 'failed'],
    ['but that was another version', moved([fails('1.1.5'), pin(PREVIOUS)]), 'not_following'],
    ['but had not failed', moved([synced, pin(PREVIOUS)]), 'not_following']
  ])('%s', (_name, app, state) => {
    expect(new Waiting([web, app]).see().deployer.state).toBe(state)
  })

  test.each([
    [COMMIT, 'failed'],
    [OLD, 'not_following']
  ])('or at commit %s, and was pinned back, is %s', (commit, state) => {
    expect(waitingForCommit([after(application(gitSource()), fails(commit), pin(OLD))]).see().deployer.state).toBe(
      state
    )
  })
})

describe('an Application under skip-reconcile', () => {
  test.each<[string, Move[], string]>([
    ['has never seen the version', [], 'suspended'],
    ['has compared it', [compare(WANTED, 'OutOfSync')], 'progressing'],
    ['has a new spec', [pin('^1.0.0')], 'progressing'],
    ['is pinned to it, and could not fetch it', [pin(WANTED), compare(WANTED, 'Unknown')], 'progressing'],
    ['is pinned elsewhere', [pin(PREVIOUS)], 'not_following']
  ])('%s', (_name, moves, state) => {
    const objects = [web, moved([...moves, frozen])]
    expect(new Waiting(objects).see().deployer.state).toBe(state)
    expect(new Waiting(objects, {onPause: 'succeed'}).see().verdict === 'paused').toBe(state === 'progressing')
  })
})

test.each([
  ['v2.0.0', 'progressing'],
  ['main', 'suspended']
])('under skip-reconcile, one that follows %s and lacks the commit is %s', (ref, state) => {
  expect(waitingForCommit([after(application(gitSource(ref)), sync(OLD), frozen)]).see().deployer.state).toBe(state)
})

describe('a commit that is reverted', () => {
  function reverted(...moves: Move[]) {
    const waiting = waitingForCommit([
      web,
      after(application(gitSource()), ago(10 * MINUTE, sync(COMMIT, [web])), ...moves)
    ])
    waiting.cluster.facts.commitsSince = [{sha: LATER, message: `Revert "Bump"\n\nThis reverts commit ${COMMIT}.`}]
    return waiting.see()
  }

  test('fails once the revert is synced', () => {
    expect(reverted(sync(LATER, [web]))).toMatchObject({
      verdict: 'rollout_failed',
      reason: expect.stringContaining('reverted by')
    })
  })

  test('runs, and is said to, until someone syncs the revert', () => {
    const {verdict, reason} = reverted(edit(MANUAL), compare(LATER, 'OutOfSync'))
    expect(verdict).toBe('rolled_out')
    expect(reason).not.toContain('as part of')
  })
})

test("the trouble that a later version's failed sync has left is not this one's", () => {
  const later = [compare('1.3.0', 'OutOfSync'), startSync(), finishSync('Failed')]
  const app = moved([synced, ...later, compare('1.3.0', 'OutOfSync', {health: 'Degraded'})], REMOTE)
  expect(new Waiting([app], {failFast: true}).see().verdict).toBe('pending')
})
