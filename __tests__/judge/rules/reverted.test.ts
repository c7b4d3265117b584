import {describe, expect, test} from '@jest/globals'
import {Unavailable} from '../../../src/judge/api/index.js'
import {COMMIT, LATER, OLD, short} from '../../fixtures/commits.js'
import {deployment, replicaSet} from '../../fixtures/workloads.js'
import {shaOf} from '../../lab/github.js'
import {mergePatch} from '../../lab/manifest.js'
import {MINUTE, naming} from '../waiting.js'
import {
  APPLYING,
  BEHIND,
  createdAt,
  NOW,
  shipped,
  shipper,
  SINCE,
  THE_COMMIT,
  waitingFor,
  type Word
} from './shipper.js'

const [FIRST, SECOND] = ['first', 'second'].map(shaOf)
const AT_LATER: Word = {later: {commit: LATER}, since: NOW}
const reverts = (sha: string) => `Revert "Bump"\n\nThis reverts commit ${sha}.`
const history = (...messages: string[]) =>
  messages.map((message, index) => ({sha: [FIRST, SECOND, LATER][index], message}))

describe('a later commit', () => {
  function after(messages: string[], word = AT_LATER) {
    const wait = waitingFor([shipper(word)], THE_COMMIT)
    Object.assign(wait.cluster.facts, {
      commitsSince: history(...messages),
      pullRequest: ({commit}: any) => ({[COMMIT]: 7, [FIRST]: 8})[commit as string] ?? null
    })
    return wait.see()
  }

  test.each([
    ['git revert', [reverts(COMMIT)]],
    ['git revert --reference', [`Go back\n\nThis reverts commit ${short(COMMIT)} (Bump, 2026-01-01).`]],
    ['the revert of a merge', [`Revert\n\nThis reverts commit ${COMMIT}, reversing\nchanges made to ${OLD}.`]],
    ['a revert of several', [`Go back\n\nThis reverts commits ${short(OLD)}, and ${short(COMMIT).toUpperCase()}.`]],
    ["a squash of GitHub's revert", ['Go back (#8)\n\nReverts Example/shop#7']],
    ['a squash that kept only the title', ['Revert "Bump (#7)" (#8)']],
    ["a merge of GitHub's revert", ['Merge pull request #8 from example/revert-7-bump\n\nGo back']],
    ['a revert among other commits', [reverts(COMMIT), 'Add a setting', reverts(SECOND)]],
    ['a revert whose own revert was reverted', [reverts(COMMIT), reverts(FIRST), reverts(SECOND)]]
  ])('with %s fails the wait, and is named', (_title, messages) => {
    const {verdict, reason} = after(messages)
    expect(verdict).toBe('rollout_failed')
    expect(reason).toContain(`commit ${short(COMMIT)} was reverted by ${short(FIRST)} (${messages[0].split('\n')[0]})`)
  })

  test.each([
    ['a fix', ['Fix the crash']],
    ["someone else's revert", [reverts(OLD)]],
    ["the revert of someone else's pull request", ['Go back (#8)\n\nReverts example/shop#6']],
    ["the revert of another repository's pull request", ['Go back\n\nReverts example/other#7']],
    ['a mention', [`Fix what ${COMMIT} broke, and revert nothing`]],
    ['a revert that was reverted', [reverts(COMMIT), reverts(FIRST)]],
    [
      'the same by pull requests',
      ['Revert "Bump (#7)" (#8)', 'Revert "Revert "Bump (#7)" (#8)" (#9)\n\nReverts example/shop#8']
    ],
    ['the same by git', ['Revert "Bump (#7)"', `Revert "Revert "Bump (#7)""\n\nThis reverts commit ${FIRST}.`]],
    [
      'a revert whose merge was reverted',
      [reverts(COMMIT), 'Merge pull request #8 from example/go-back', reverts(SECOND)]
    ],
    ['the same by titles alone', ['Revert "Bump (#7)" (#8)', 'Revert "Revert "Bump (#7)" (#8)" (#9)']]
  ])('with %s passes, and is named', (_title, messages) => {
    expect(after(messages)).toMatchObject({
      verdict: 'rolled_out',
      reason: expect.stringContaining(short(LATER)),
      superseded: true
    })
  })

  test('that reverts fails the wait as soon as it is being applied, but not while it is only fetched', () => {
    const verdictAt = (word: Word) => after([reverts(COMMIT)], {...word, ...AT_LATER}).verdict
    expect([verdictAt(BEHIND), verdictAt(APPLYING)]).toEqual(['pending', 'rollout_failed'])
  })

  test('holds the wait while GitHub has not answered, and is unverified if it is too far ahead', () => {
    const wait = waitingFor([shipper(AT_LATER)], THE_COMMIT)
    wait.cluster.facts.commitsSince = () => {
      throw new Unavailable('unreachable', 'GitHub is down')
    }
    expect(wait.atDeadline().verdict).toBe('remote_error')
    wait.cluster.facts.commitsSince = null
    expect(wait.see().verdict).toBe('unverified')
  })

  test.each<[string, string[] | null, string[] | null, string]>([
    ['puts back all its files', ['a.yaml', 'b.yaml'], ['other.yaml'], 'rollout_failed'],
    ['keeps one of its files changed', ['a.yaml', 'b.yaml'], ['b.yaml'], 'rolled_out'],
    ['changes too many files to tell', ['a.yaml'], null, 'rolled_out'],
    ['follows one that changed no file', [], [], 'rolled_out']
  ])('that %s', (_title, changed, differing, verdict) => {
    const wait = waitingFor([shipper(AT_LATER)], THE_COMMIT)
    wait.cluster.facts.changedFiles = ({since}: any) => (since ? differing : changed)
    expect(wait.see().verdict).toBe(verdict)
  })

  test.each([
    ['the branch that ours merged', [], 'rollout_failed'],
    ['something else', ['a.yaml'], 'rolled_out']
  ])('that reverts a commit of %s', (_title, differing, verdict) => {
    const wait = waitingFor([shipper(AT_LATER)], THE_COMMIT)
    wait.cluster.facts.commitsSince = history(reverts(OLD))
    wait.cluster.facts.changedFiles = ({since}: any) => (since ? differing : ['a.yaml'])
    expect(wait.see().verdict).toBe(verdict)
  })
})

describe('a workload that returns to its template from before', () => {
  const old = shipped(deployment({version: '1.1.0'}))
  const rolling = shipped(deployment({generation: 2, updated: 1, total: 3}))
  const back = shipped(deployment({version: '1.1.0', generation: 3}))
  const fixed = shipped(deployment({version: '1.2.1', generation: 3}))
  const setOf = (owner: typeof old, at: number) => replicaSet(owner, {}, createdAt(at))
  const [oldSet, newSet, oldSetAgain] = [
    setOf(old, SINCE - 60 * MINUTE),
    setOf(rolling, SINCE),
    setOf(back, SINCE - 60 * MINUTE)
  ]

  describe.each([
    [
      'seen by its templates',
      (goal = {}) => {
        const wait = waitingFor([shipper(BEHIND), old], goal)
        wait.see()
        wait.see(shipper(), rolling)
        return {wait, undo: [back]}
      }
    ],
    [
      'seen by its ReplicaSets',
      (goal = {}) => {
        const wait = waitingFor([shipper(), rolling, oldSet, newSet], goal)
        wait.see()
        return {wait, undo: [back, oldSetAgain]}
      }
    ]
  ])('%s', (_title, begin) => {
    test('by hand fails the wait', () => {
      const {wait, undo} = begin()
      expect(wait.see(...undo)).toMatchObject({
        verdict: 'rollout_failed',
        reason: expect.stringContaining('was put back')
      })
    })

    test('by hand fails the wait after a retry too', () => {
      const {wait, undo} = begin()
      wait.see(shipper({since: NOW}))
      expect(wait.see(...undo).verdict).toBe('rollout_failed')
    })

    test('under a later commit is a revert', () => {
      const {wait, undo} = begin(THE_COMMIT)
      expect(wait.see(shipper(AT_LATER), ...undo)).toMatchObject({
        verdict: 'rollout_failed',
        reason: expect.stringContaining(`was undone by ${short(LATER)}: Deployment apps/web`)
      })
    })

    test.each([
      ['an earlier commit is none', [reverts(OLD)], 'rolled_out'],
      ['an earlier pull request is none', ['Revert "Tune (#6)" (#9)'], 'rolled_out'],
      ['a later commit is one', ['Tune', reverts(FIRST)], 'rollout_failed'],
      ['a later pull request is one', ['Tune (#8)', 'Revert "Tune (#8)" (#9)'], 'rollout_failed']
    ])('beside the revert of %s', (_title, messages, verdict) => {
      const {wait, undo} = begin(THE_COMMIT)
      wait.cluster.facts.commitsSince = history(...messages)
      expect(wait.see(shipper(AT_LATER), ...undo).verdict).toBe(verdict)
    })

    test('is no fix forward', () => {
      const {wait} = begin(THE_COMMIT)
      expect(wait.see(shipper(AT_LATER), fixed, setOf(fixed, NOW)).verdict).toBe('rolled_out')
    })

    test("in the deployer's own rollback waits for the retry", () => {
      const {wait, undo} = begin()
      expect(wait.see(shipper({...APPLYING, attemptFailed: true}), ...undo).verdict).toBe('pending')
    })

    test('in a new release of the version is what that release asks for', () => {
      const {wait, undo} = begin()
      expect(wait.see(shipper({since: NOW}), ...undo).verdict).toBe('rolled_out')
    })
  })

  test.each([
    ['an earlier commit began the rollout', [shipper(), rolling, oldSet, setOf(rolling, SINCE - MINUTE)]],
    ['a later commit began it', [shipper({...AT_LATER, since: SINCE}), rolling, oldSet, newSet]]
  ])('is no revert of ours if %s', (_title, given) => {
    const wait = waitingFor(given, THE_COMMIT)
    wait.see()
    expect(wait.see(shipper(AT_LATER), back, oldSetAgain).verdict).toBe('rolled_out')
  })

  test('is no revert of ours if the commit left its template alone', () => {
    const wait = waitingFor([shipper(BEHIND), rolling, oldSet, setOf(rolling, Date.now())], THE_COMMIT)
    wait.see()
    wait.see(shipper({since: wait.cluster.now + 1_000}))
    expect(wait.see(shipper(AT_LATER), back, oldSetAgain).verdict).toBe('rolled_out')
  })

  test("is a revert although the deployer's status trailed its apply", () => {
    const wait = waitingFor([shipper(BEHIND), rolling, oldSet, newSet], THE_COMMIT)
    wait.see()
    wait.see(shipper())
    expect(wait.see(shipper(AT_LATER), back, oldSetAgain).verdict).toBe('rollout_failed')
  })

  test('is not remembered from a watch', () => {
    const wait = waitingFor([shipper(), rolling, oldSet, newSet])
    wait.cluster.isConsistent = false
    wait.see()
    expect(wait.see(back, oldSetAgain).verdict).toBe('rolled_out')
  })

  test('is noticed where only a checksum of its configuration had changed', () => {
    const checksum = {spec: {template: {metadata: {annotations: {'checksum/config': 'new'}}}}}
    const wait = waitingFor([shipper(BEHIND), old])
    wait.see()
    wait.see(shipper(), shipped(deployment({version: '1.1.0', generation: 2, updated: 1, total: 3}), checksum))
    expect(wait.see(back).verdict).toBe('rollout_failed')
  })

  test('holds the wait while its ReplicaSets cannot be read', () => {
    const probed = {spec: {minReadySeconds: 10}}
    const wait = waitingFor([shipper(), rolling, oldSet, newSet])
    wait.see()
    expect(wait.cannotRead('unreachable', 'ReplicaSet').see(mergePatch(back, probed)).verdict).toBe('pending')
  })

  test('after a restart has not been put back', () => {
    const restart = {spec: {template: {metadata: {annotations: {'kubectl.kubernetes.io/restartedAt': 'now'}}}}}
    const restarted = mergePatch(shipped(deployment({version: '1.1.0', generation: 2, updated: 1})), restart)
    const restartSet = mergePatch(newSet, {metadata: {name: 'web-restarted', uid: 'restarted'}})
    const wait = waitingFor([shipper(), restarted, oldSet, restartSet])
    wait.see()
    expect(wait.see(back, oldSetAgain).verdict).toBe('rolled_out')
  })

  test.each([
    ['unfinished', rolling, 'rollout_failed'],
    ['finished', shipped(deployment({generation: 2})), 'rolled_out']
  ])('that is named and was %s', (_title, first, verdict) => {
    const wait = waitingFor([first, oldSet, newSet], naming(old))
    wait.see()
    expect(wait.see(back, oldSetAgain).verdict).toBe(verdict)
  })
})
