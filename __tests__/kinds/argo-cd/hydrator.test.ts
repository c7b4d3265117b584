import {describe, expect, test} from '@jest/globals'
import {application, compare, edit, finishSync, gitSource, startSync, sync} from '../../fixtures/argo-cd.js'
import {COMMIT, LATER, OLD, short} from '../../fixtures/commits.js'
import {after, ago, type Move} from '../../fixtures/story.js'
import {waitingForCommit} from '../../judge/revision.js'
import {MINUTE} from '../../judge/waiting.js'
import {shaOf} from '../../lab/github.js'
import {timestamp, type Manifest} from '../../lab/manifest.js'
import type {Asked} from '../../judge/fake-view.js'

const [BEFORE, HYDRATED, MERGED] = ['before', 'hydrated', 'merged'].map(shaOf)
const ELSEWHERE = 'https://github.example.com/example/other'

const hydrator = (sourceHydrator: object) => edit({spec: {sourceHydrator}})
const operation =
  (fields: {phase: string; drySHA?: string; hydratedSHA?: string; message?: string}): Move =>
  (object, {now}) => {
    const currentOperation = {...fields, finishedAt: timestamp(now), sourceHydrator: object.spec.sourceHydrator}
    const last = fields.phase === 'Hydrated' ? {lastSuccessfulOperation: currentOperation} : {}
    const sourceHydrator = {...object.status?.sourceHydrator, currentOperation, ...last}
    return [{...object, status: {...object.status, sourceHydrator}}]
  }
const hydrates = (drySHA: string, hydratedSHA: string) => operation({phase: 'Hydrated', drySHA, hydratedSHA})
const fails = (drySHA: string) => operation({phase: 'Failed', drySHA, message: 'kustomize build failed'})
const notes = (lastComparedDryRevision: string) => edit({status: {sourceHydrator: {lastComparedDryRevision}}})

function hydrated(moves: Move[], patch: object = {}): Manifest {
  const sourceHydrator = {drySource: gitSource(), syncSource: {path: 'web', targetBranch: 'env/prod'}}
  const app = application({}, {}, {spec: {source: null, sourceHydrator}})
  return after(app, hydrator(patch), ago(10 * MINUTE, hydrates(OLD, BEFORE), sync(BEFORE)), ...moves)
}

const see = (app: Manifest, asked?: Asked) => waitingForCommit([app], asked).see()

describe('a commit of the dry source', () => {
  const done = hydrates(COMMIT, HYDRATED)
  test.each<[string, Move[], string, string]>([
    ['is not hydrated yet', [], 'progressing', 'has not rendered'],
    ['is being hydrated', [operation({phase: 'Hydrating'})], 'progressing', 'at work'],
    ['is noted, but not hydrated', [notes(COMMIT)], 'progressing', 'has not rendered'],
    ['fails to hydrate', [fails(COMMIT)], 'failed', 'kustomize build failed'],
    ['fails to hydrate, and is only noted', [notes(COMMIT), fails('')], 'failed', 'kustomize build failed'],
    ['follows one that failed', [fails(OLD)], 'progressing', 'its last attempt failed'],
    ['is hydrated', [done], 'progressing', `hydrated as ${short(HYDRATED)}`],
    [
      'is hydrated and compared',
      [done, compare(HYDRATED, 'OutOfSync')],
      'progressing',
      `OutOfSync at ${short(COMMIT)}`
    ],
    ['is synced', [done, sync(HYDRATED)], 'rolled_out', ''],
    ['is synced within a later one', [hydrates(LATER, HYDRATED), sync(HYDRATED)], 'rolled_out', ''],
    ['renders what was there', [hydrates(COMMIT, BEFORE)], 'rolled_out', ''],
    ['fails to sync', [done, compare(HYDRATED, 'OutOfSync'), startSync(), finishSync('Failed')], 'failed', 'the sync'],
    [
      'was hydrated with other settings',
      [done, sync(HYDRATED), hydrator({drySource: {path: 'b'}})],
      'progressing',
      'has not rendered'
    ],
    ['is not on its branch', [hydrator({drySource: {targetRevision: 'stable'}})], 'not_following', '']
  ])('%s', (_name, moves, state, message) => {
    expect(see(hydrated(moves), {failFast: true}).deployer).toMatchObject({
      state,
      message: expect.stringContaining(message)
    })
  })

  test('is followed into another repository, and reported as itself', () => {
    const app = hydrated([done, sync(HYDRATED)], {syncSource: {repoURL: ELSEWHERE}})
    expect(see(app)).toMatchObject({verdict: 'rolled_out', deployer: {runningVersion: short(COMMIT)}})
  })

  test("asks GitHub nothing about another repository's commits", () => {
    const waiting = waitingForCommit([hydrated([done, sync(MERGED)], {syncSource: {repoURL: ELSEWHERE}})])
    waiting.cluster.containing.push(MERGED)
    expect(waiting.see().verdict).toBe('pending')
  })

  test('fails at the third attempt to hydrate it', () => {
    const waiting = waitingForCommit([])
    const verdicts = [4, 2, 0].map(minutes => {
      waiting.see(hydrated([operation({phase: 'Hydrating'})]))
      return waiting.see(hydrated([ago(minutes * MINUTE, fails(COMMIT))])).verdict
    })
    expect(verdicts).toEqual(['pending', 'pending', 'rollout_failed'])
  })

  test('fails when a later one reverts it', () => {
    const waiting = waitingForCommit([hydrated([hydrates(LATER, HYDRATED), sync(HYDRATED)])])
    waiting.cluster.facts.commitsSince = [{sha: LATER, message: `This reverts commit ${COMMIT}.`}]
    expect(waiting.see().verdict).toBe('rollout_failed')
  })

  test('has reconcile ask for a hydration, and then for a refresh', () => {
    const asked = (moves: Move[]) =>
      see(hydrated(moves), {reconcile: true}).reconcileRequests.map(each => each.annotation)
    expect([asked([]), asked([done])]).toEqual([['argocd.argoproj.io/hydrate'], ['argocd.argoproj.io/refresh']])
  })

  test('is unverified if nobody promotes it within follow-timeout, and counts once that is merged', () => {
    const staged = (...moves: Move[]) => hydrated([done, ...moves], {hydrateTo: {targetBranch: 'env/prod-next'}})
    const waiting = waitingForCommit([staged()], {followTimeoutMs: MINUTE})
    expect([waiting.see().verdict, waiting.after(MINUTE).verdict]).toEqual(['pending', 'unverified'])
    waiting.cluster.containing.push(MERGED)
    expect(waiting.see(staged(sync(MERGED))).verdict).toBe('rolled_out')
  })

  test.each<[string[] | null, Move[], string, string]>([
    [['README.md'], [], 'rolled_out', 'rolled_out'],
    [['deploy/web.yaml'], [], 'pending', 'pending'],
    [null, [], 'pending', 'rolled_out'],
    [null, [notes(OLD)], 'pending', 'pending'],
    [null, [operation({phase: 'Hydrating'})], 'pending', 'pending'],
    [null, [edit({metadata: {annotations: null}})], 'pending', 'pending']
  ])('that changes %j under manifest-generate-paths (%#)', (changedFiles, moves, first, later) => {
    const paths = edit({metadata: {annotations: {'argocd.argoproj.io/manifest-generate-paths': '.'}}})
    const waiting = waitingForCommit([hydrated([paths, notes(COMMIT), ...moves])])
    Object.assign(waiting.cluster.facts, {commitsSince: [{sha: COMMIT, message: ''}], changedFiles})
    expect([waiting.see().verdict, waiting.after(2 * MINUTE).verdict]).toEqual([first, later])
  })
})

test('a commit of the synced branch is waited for as in any Git source', () => {
  const waiting = waitingForCommit([hydrated([sync(COMMIT)])])
  waiting.cluster.containing = [COMMIT, 'env/prod']
  expect(waiting.see().verdict).toBe('rolled_out')
})

describe('in an app of apps, an Application that hydrates from another repository', () => {
  const edited = hydrator({drySource: {path: 'b'}})
  test.each<[string, Move[], string]>([
    ['is at rest', [], 'rolled_out'],
    ['has new settings', [edited], 'pending'],
    ['fails with them', [edited, fails('')], 'rollout_failed'],
    ['has hydrated them', [edited, hydrates(OLD, HYDRATED)], 'pending'],
    ['has synced them', [edited, hydrates(OLD, HYDRATED), sync(HYDRATED)], 'rolled_out']
  ])('%s', (_name, moves, verdict) => {
    const child = hydrated(moves, {drySource: {repoURL: ELSEWHERE}})
    const root = after(application(gitSource(), {name: 'root'}), sync(COMMIT, [child]))
    expect(waitingForCommit([root, child], {failFast: true}).see().verdict).toBe(verdict)
  })
})
