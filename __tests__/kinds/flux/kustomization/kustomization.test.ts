import {describe, expect, test} from '@jest/globals'
import {COMMIT, LATER, OLD, short} from '../../../fixtures/commits.js'
import {
  apply,
  checkHealth,
  failRun,
  fetchManifests,
  finishRun,
  gitRepository,
  kustomization,
  stallOn,
  startRun,
  type GitRepositoryOptions
} from '../../../fixtures/kustomization.js'
import {after, ago, editSpec, Story, type Move} from '../../../fixtures/story.js'
import {deployment, replicaSet} from '../../../fixtures/workloads.js'
import {MINUTE} from '../../../judge/waiting.js'
import {waitingForCommit} from '../../../judge/revision.js'

const web = deployment()
// Before the Deployment below got stuck, however slowly the tests run.
const fetchedAt = Date.now() - MINUTE
const stuck = deployment({updated: 1, deadlineExceededFor: '1.2.0'})
const broken = [stuck, replicaSet(stuck, {total: 1, available: 0})]
const atOld = after(kustomization(), ago(60 * MINUTE, apply(OLD, [web])))
const failed = (commit: string, reason = 'BuildFailed') => [startRun(commit), failRun(reason)]
const suspend = editSpec({suspend: true})
const noPath = failRun('ArtifactFailed', 'kustomization path not found: ./deploy')

describe('a Kustomization whose source has the commit', () => {
  test.each<[string, Move[], string, string]>([
    ['is still Ready at the commit before', [], 'progressing', 'has not started on it'],
    ['is in an idle run of the commit before', [startRun(OLD)], 'progressing', `still at work on ${short(OLD)}`],
    ['failed at the commit before', failed(OLD), 'progressing', 'has not started on it'],
    ['awaits a dependency', [failRun('DependencyNotReady')], 'progressing', 'DependencyNotReady'],
    ['is applying it', [startRun(COMMIT)], 'progressing', 'is applying'],
    ['awaits its health checks', [startRun(COMMIT), checkHealth([web])], 'progressing', 'checking the health'],
    ['has applied it', [apply(COMMIT, [web])], 'rolled_out', ''],
    ['has jumped over it', [apply(LATER, [web])], 'rolled_out', ''],
    [
      'has applied it, but not at its new spec',
      [apply(COMMIT, [web]), editSpec({path: './b'})],
      'progressing',
      'not started'
    ],
    [
      'has applied it, but then the commit before, which failed its health checks',
      [apply(COMMIT, [web]), startRun(OLD), checkHealth([web]), failRun('HealthCheckFailed')],
      'progressing',
      'has not started on it'
    ],
    [
      'is in a run whose end was not seen',
      [apply(COMMIT, [web]), startRun(COMMIT)],
      'progressing',
      'at work on it again'
    ],
    ['has stalled', [stallOn('AccessDenied', 'no cross-namespace references')], 'failed', 'AccessDenied'],
    [
      'had stalled before its spec was mended',
      [stallOn('AccessDenied', ''), editSpec({path: './b'})],
      'progressing',
      ''
    ],
    ['was suspended before it', [suspend], 'suspended', 'is suspended'],
    ['was suspended after it', [apply(COMMIT, [web]), suspend], 'rolled_out', '']
  ])('%s', (_name, moves, state, message) => {
    const {deployer} = waitingForCommit([gitRepository(), web, after(atOld, ...moves)], {failFast: true}).see()
    expect(deployer).toMatchObject({kind: 'Kustomization', state, message: expect.stringContaining(message)})
  })

  test.each<[string, Move[]]>([
    ['a new commit', []],
    ['a new spec', [apply(COMMIT, [web]), editSpec({path: './b'})]]
  ])('is green only at the last write of the run for %s, which brings the inventory', (_name, moves) => {
    const story = new Story(after(atOld, ...moves))
    const waiting = waitingForCommit([gitRepository(), web])
    const verdicts = story.play(apply(COMMIT, [web])).map(state => waiting.see(state).verdict)
    expect(verdicts.indexOf('rolled_out')).toBe(verdicts.length - 1)
  })

  test('stays green through idle runs once it was seen at rest', () => {
    const story = new Story(after(atOld, apply(COMMIT, [web])))
    const waiting = waitingForCommit([gitRepository(), web])
    const states = [story.current, ...story.play(apply(COMMIT, [web]))]
    expect(new Set(states.map(state => waiting.see(state).verdict))).toEqual(new Set(['rolled_out']))
  })

  test('is reported with its source and workloads, and without a chart', () => {
    const {deployer, reason} = waitingForCommit([gitRepository(), web, after(atOld, apply(COMMIT, [web]))]).see()
    expect(deployer).toMatchObject({
      chart: '',
      source: 'GitRepository apps/config',
      follows: 'branch main',
      runningVersion: short(COMMIT)
    })
    expect(reason).toBe(`1 deployment runs commit ${short(COMMIT)}, and its 1 workload is ready`)
  })

  test.each([
    ['is not done', [deployment({updated: 1})], 'pending'],
    ['does not exist', [], 'pending'],
    ['has failed', broken, 'rollout_failed']
  ])('is Ready, but a workload %s', (_name, objects, verdict) => {
    expect(
      waitingForCommit([gitRepository({fetchedAt}), ...objects, after(atOld, apply(COMMIT, [web]))]).see().verdict
    ).toBe(verdict)
  })
})

describe('a source without the commit', () => {
  const waiting = (options: GitRepositoryOptions, patch?: object, goal = {}) =>
    waitingForCommit([gitRepository({fetched: OLD, ...options}, patch), web, atOld], {reconcile: true, ...goal})

  test.each<[string, GitRepositoryOptions, string, string]>([
    ['is behind on its branch', {}, 'progressing', `still holds ${short(OLD)}, not commit ${short(COMMIT)}`],
    ['is behind on a full ref', {ref: {name: 'refs/heads/main'}}, 'progressing', 'still holds'],
    ['has never fetched', {fetched: null}, 'progressing', 'has not fetched'],
    ['is failing', {failure: {reason: 'GitOperationFailed', message: 'no key'}}, 'progressing', 'no key'],
    [
      'has just been pinned to it',
      {ref: {commit: COMMIT}, generation: 2, observedGeneration: 1},
      'progressing',
      'has not fetched'
    ],
    ['has just been given a tag that has it', {ref: {tag: 'v2.0.0'}}, 'progressing', 'still holds'],
    ['follows another branch', {ref: {branch: 'stable'}}, 'not_following', 'follows branch stable'],
    ['names no branch, and so follows master', {ref: {}}, 'not_following', 'follows branch master'],
    ['is pinned to a tag', {ref: {tag: 'v1.0.0', branch: 'main'}}, 'not_following', 'is pinned to tag v1.0.0'],
    [
      'is pinned to a commit of the branch',
      {ref: {commit: OLD, branch: 'main'}},
      'not_following',
      'is pinned to commit'
    ],
    [
      'holds it, but has just been pinned back',
      {fetched: COMMIT, ref: {commit: OLD}, generation: 2, observedGeneration: 1},
      'not_following',
      'pinned'
    ]
  ])('%s', (_name, options, state, message) => {
    const {deployer, verdict, reconcileRequests} = waiting(options).see()
    expect(deployer).toMatchObject({state, message: expect.stringContaining(message)})
    expect(verdict).toBe(state === 'progressing' ? 'pending' : 'not_applicable')
    expect([...new Set(reconcileRequests.map(({resource}) => resource.kind))]).toEqual(
      state === 'progressing' ? ['GitRepository'] : []
    )
  })

  test('is suspended', () => {
    const {deployer, reconcileRequests} = waiting({}, {spec: {suspend: true}}).see()
    expect(deployer).toMatchObject({
      state: 'suspended',
      nextStep: expect.stringContaining('flux resume source git config')
    })
    expect(reconcileRequests).toEqual([])
  })

  test('follows a range of tags, and is left out once it has had time to look', () => {
    const wait = waiting({ref: {semver: '>=1.0.0'}}, {}, {followTimeoutMs: 5 * MINUTE})
    const states = [wait.see(), wait.after(MINUTE), wait.after(MINUTE)].map(({deployer}) => deployer.state)
    expect(states).toEqual(['progressing', 'progressing', 'not_following'])
  })

  test('is asked to reconcile before the Kustomization, which is asked only if it does not start by itself', () => {
    const wait = waiting({})
    const asked = [wait.see(), wait.see(gitRepository()), wait.after(2000), wait.see(after(atOld, startRun(OLD)))]
    expect(asked.map(({reconcileRequests}) => reconcileRequests[0]?.resource.kind)).toEqual([
      'GitRepository',
      undefined,
      'Kustomization',
      undefined
    ])
  })
})

describe('failures', () => {
  test.each(['BuildFailed', 'ReconciliationFailed', 'PruneFailed', 'HealthCheckFailed'])(
    '%s is final only the third time, and after two minutes',
    reason => {
      const story = new Story(atOld)
      const waiting = waitingForCommit([gitRepository({fetchedAt: Date.now() - MINUTE}), web])
      const fail = (seconds: number) =>
        story
          .play(ago(seconds * 1000, ...failed(COMMIT, reason)))
          .map(state => waiting.see(state))
          .at(-1)!
      expect(fail(30).deployer).toMatchObject({state: 'progressing', message: expect.stringContaining(reason)})
      fail(20)
      expect(fail(10).verdict).toBe('pending')
      expect(waiting.after(2 * MINUTE).reason).toContain('3 failures in a row')
    }
  )

  test('one failure is not final however long ago, until time is up', () => {
    const waiting = waitingForCommit([gitRepository(), web, after(atOld, ...failed(COMMIT))])
    expect([waiting.see(), waiting.after(20 * MINUTE), waiting.atDeadline()].map(({verdict}) => verdict)).toEqual([
      'pending',
      'pending',
      'rollout_failed'
    ])
  })

  test('a failure is kept while Flux tries again, and forgotten when that works', () => {
    const story = new Story(after(atOld, ...failed(COMMIT)))
    const waiting = waitingForCommit([gitRepository(), web, story.current])
    waiting.see()
    expect(waiting.see(...story.play(startRun(COMMIT))).deployer.message).toContain('trying again: BuildFailed')
    expect(waiting.atDeadline().verdict).toBe('rollout_failed')
    expect(waiting.see(...story.play(finishRun([web]))).verdict).toBe('rolled_out')
  })

  const unhealthy = (minutes: number, commit = COMMIT) => ago(minutes * MINUTE, ...failed(commit, 'HealthCheckFailed'))
  test.each<[string, Move[], string]>([
    ['three at this commit', [unhealthy(9), unhealthy(6), unhealthy(3)], 'rollout_failed'],
    ['two of an earlier commit and one of this', [unhealthy(30, OLD), unhealthy(20, OLD), unhealthy(3)], 'pending'],
    [
      'three with a success between',
      [unhealthy(9), unhealthy(8), ago(6 * MINUTE, apply(COMMIT, [web])), unhealthy(3)],
      'pending'
    ]
  ])('the history has %s', (_name, moves, verdict) => {
    const source = gitRepository({fetchedAt: Date.now() - 10 * MINUTE})
    expect(waitingForCommit([source, web, after(atOld, ...moves)]).see().verdict).toBe(verdict)
  })

  test.each<[string, string, Move[], string]>([
    ['its build fails', COMMIT, failed(COMMIT), 'rollout_failed'],
    ['it lacks the path', COMMIT, [fetchManifests(COMMIT), noPath], 'rollout_failed'],
    ['the commit before lacked the path', COMMIT, [fetchManifests(OLD), noPath], 'pending'],
    ['it failed at a spec that is since changed', COMMIT, [...failed(COMMIT), editSpec({path: './b'})], 'pending'],
    ['its health check was cancelled', COMMIT, failed(COMMIT, 'HealthCheckCanceled'), 'pending'],
    ['a later commit fails in its place', LATER, failed(LATER), 'pending'],
    ['a later commit fails after it was applied', LATER, [apply(COMMIT, [web]), ...failed(LATER)], 'rolled_out']
  ])('with fail-fast, when %s', (_name, fetched, moves, verdict) => {
    const seen = waitingForCommit([gitRepository({fetched}), web, after(atOld, ...moves)], {failFast: true}).see()
    expect(seen.verdict).toBe(verdict)
    expect(seen.warnings).toEqual(verdict === 'rolled_out' ? [expect.stringContaining(`${short(LATER)} failed`)] : [])
  })

  test('a workload that fails under a later commit holds the wait up, but does not fail it', () => {
    const waiting = waitingForCommit([
      gitRepository({fetched: LATER, fetchedAt}),
      ...broken,
      after(atOld, apply(LATER, [web]))
    ])
    expect(waiting.atDeadline()).toMatchObject({verdict: 'timeout', reason: expect.stringContaining('later commit')})
  })
})
