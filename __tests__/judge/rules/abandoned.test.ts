import {describe, expect, test} from '@jest/globals'
import {LATER} from '../../fixtures/commits.js'
import {pod} from '../../fixtures/pods.js'
import {deployment, replicaSet} from '../../fixtures/workloads.js'
import {APPLYING, BEHIND, shipped, shipper, THE_COMMIT, waitingFor, type Word} from './shipper.js'

const staging = shipper({name: 'staging'})
const FAILING: Word = {...APPLYING, attemptFailed: true, message: 'the migration broke'}
const NEXT: [string, Word, string][] = [
  ['suspended', {...BEHIND, state: 'suspended'}, 'was suspended'],
  ['suspended at the pin', {...BEHIND, state: 'suspended', asksForChange: true}, 'was suspended'],
  ['pinned back', {...BEHIND, state: 'not_following', message: 'is pinned to 1.1.0'}, 'is pinned to 1.1.0'],
  ['overtaken', {runningVersion: '1.2.1', helm: {version: '1.2.1'}}, 'moved on to 1.2.1']
]

const NEXT_IS_DUE: Word = {...BEHIND, later: {version: '1.2.1'}}

function play(words: Word[], goal = {}) {
  const wait = waitingFor([staging], goal)
  return words.map(word => wait.see(shipper(word))).at(-1)!
}

describe.each(NEXT)('a copy that is %s', (_title, next, says) => {
  test('stays failed if it was seen failing', () => {
    const {verdict, reason} = play([FAILING, BEHIND, next])
    expect(verdict).toBe('rollout_failed')
    expect(reason).toContain('1.2.0 failed (the migration broke)')
    expect(reason).toContain(says)
  })

  test('stays failed if its status still shows that', () => {
    expect(play([{...next, failedEarlier: 'the hook broke'}]).reason).toContain('1.2.0 failed (the hook broke)')
  })

  test('stays failed if its pods were seen crashing', () => {
    const rolling = shipped(deployment({updated: 1, total: 3}))
    const set = replicaSet(rolling, {total: 1, available: 0})
    const crashing = pod(set, {state: 'crash-loop', restarts: 3})
    const wait = waitingFor([staging, shipper(), rolling, set, crashing])
    wait.see()
    wait.see({removed: crashing})
    wait.see(shipper({...NEXT_IS_DUE, runningVersion: '1.2.0'}))
    expect(wait.see(shipper(next), shipped(deployment())).reason).toMatch(
      /1\.2\.0 failed \(Deployment .*CrashLoopBackOff/
    )
  })

  test('has not failed if a retry succeeded', () => {
    const wait = waitingFor([shipper({name: 'staging', ...APPLYING}), shipper(FAILING)])
    wait.see()
    wait.see(shipper())
    expect(wait.see(shipper(next)).deployments.map(({state}) => state)).not.toContain('failed')
  })

  test('has not failed if only a watch showed it', () => {
    const wait = waitingFor([staging, shipper(FAILING)])
    wait.cluster.isConsistent = false
    wait.see()
    expect(wait.see(shipper(next)).verdict).not.toBe('rollout_failed')
  })
})

test("a deployer's failure is over once it has succeeded, though its pods have yet to start", () => {
  const wait = waitingFor([shipper(FAILING), shipped(deployment({updated: 1}))])
  wait.see()
  wait.see(shipper())
  expect(wait.see(shipper(NEXT[3][1]), shipped(deployment())).verdict).toBe('rolled_out')
})

test.each<[string, Word[], string]>([
  ['was under way and is pinned back', [APPLYING, NEXT[2][1]], 'rollout_failed'],
  ['had not begun and is pinned elsewhere', [BEHIND, NEXT[2][1]], 'rolled_out'],
  ['was under way and is overtaken', [APPLYING, NEXT[3][1]], 'rolled_out'],
  [
    'succeeded on a retry, when the next version was already due',
    [FAILING, {...BEHIND, runningVersion: '1.2.0', later: {version: '1.2.1'}}, NEXT[3][1]],
    'rolled_out'
  ],
  ['had failed for good and is overtaken', [{state: 'failed'}, NEXT[3][1]], 'rollout_failed'],
  [
    'failed, and still ran the version before when the next was due',
    [FAILING, NEXT_IS_DUE, NEXT[3][1]],
    'rollout_failed'
  ],
  [
    'ran the version when the next was due, but still showed its failure',
    [FAILING, {...NEXT_IS_DUE, runningVersion: '1.2.0', failedEarlier: 'the test broke'}, NEXT[3][1]],
    'rollout_failed'
  ],
  ['is being retried, though its status shows a failure', [{...APPLYING, failedEarlier: 'broke'}], 'pending']
])('a copy that %s', (_title, words, verdict) => {
  expect(play(words).verdict).toBe(verdict)
})

test.each<[string, Word[], string]>([
  ['failed is mended by a later one', [FAILING, {later: {commit: LATER}}], 'rolled_out'],
  ['failed stays failed when its reader is suspended', [FAILING, NEXT[0][1]], 'rollout_failed'],
  ["came before someone else's failure has not failed", [{...FAILING, later: {commit: LATER}}, NEXT[0][1]], 'pending']
])('a commit that %s', (_title, words, verdict) => {
  expect(play(words, THE_COMMIT).verdict).toBe(verdict)
})
