import {describe, expect, test} from '@jest/globals'
import {manifest, ownedBy} from '../../fixtures/common.js'
import {deployment, job} from '../../fixtures/workloads.js'
import {mergePatch, timestamp} from '../../lab/manifest.js'
import {MINUTE, naming} from '../waiting.js'
import {APPLYING, NOW, SINCE, shipped, shipper, waitingFor, type Word} from './shipper.js'

const [done, rolling] = [shipped(deployment({name: 'api'})), shipped(deployment({updated: 1, total: 3}))]
const leaving = {metadata: {deletionTimestamp: timestamp()}}

describe('a workload that was unfinished', () => {
  function seenUnfinished(word: Word = {}) {
    const wait = waitingFor([shipper(word), done, rolling])
    expect(wait.see().verdict).toBe('pending')
    return wait
  }

  test('holds the wait when it vanishes, and says so', () => {
    const wait = seenUnfinished()
    expect(wait.see({removed: rolling}).reason).toContain('Deployment apps/web: was unfinished, and has vanished')
    expect(wait.atDeadline().verdict).toBe('timeout')
    expect(wait.see(shipped(deployment())).verdict).toBe('rolled_out')
  })

  test('is named once where the inventory lists it', () => {
    const seen = seenUnfinished({inventory: [done, rolling]}).see({removed: rolling})
    expect(seen.workloads.filter(({ready}) => !ready).map(({message}) => message)).toEqual([
      'is in the inventory but does not exist'
    ])
  })

  test.each<[string, Word, Word]>([
    ['a later release', {}, {since: NOW}],
    ['the end of the upgrade that removes it', APPLYING, {}],
    ['an inventory without it', {inventory: [done, rolling]}, {inventory: [done]}]
  ])('holds nothing after %s', (_title, before, after) => {
    expect(seenUnfinished(before).see({removed: rolling}, shipper(after)).verdict).toBe('rolled_out')
  })

  test('holds the wait if it vanishes after the upgrade in which it was first seen', () => {
    const wait = seenUnfinished(APPLYING)
    wait.see(shipper())
    expect(wait.see({removed: rolling}).verdict).toBe('pending')
  })

  test('holds the wait when it vanishes with the nested release that had applied it', () => {
    const inner = shipped(
      shipper(
        {name: 'inner', chart: 'inner', helm: false, inventory: [deployment()]},
        {metadata: {labels: done.metadata.labels}}
      )
    )
    const unfinished = deployment({updated: 1, total: 3})
    const wait = waitingFor([shipper(), done, inner, unfinished])
    wait.see()
    expect(wait.see({removed: inner}, {removed: unfinished}).reason).toContain('apps/inner: was unfinished')
  })

  test('may vanish once it has finished', () => {
    const wait = seenUnfinished()
    wait.see(shipped(deployment()), shipped(deployment({name: 'api', updated: 0})))
    expect(wait.see({removed: rolling}, done).verdict).toBe('rolled_out')
  })

  test.each([
    ['was being deleted from the start', mergePatch(rolling, leaving)],
    [
      'is a hook',
      shipped(rolling, {metadata: {creationTimestamp: timestamp(), annotations: {'helm.sh/hook': 'post-upgrade'}}})
    ],
    ['is a Job', shipped(job({state: 'running'}))]
  ])('may vanish if it %s', (_title, object) => {
    const wait = waitingFor([shipper(), done, object])
    expect(wait.see().verdict).toBe('pending')
    expect(wait.see({removed: object}).verdict).toBe('rolled_out')
  })

  test('is not remembered from a watch, which asks for a consistent read', () => {
    const wait = waitingFor([shipper(), done, rolling])
    wait.cluster.isConsistent = false
    expect(wait.see().wantsConsistentRead).toBe(true)
    expect(wait.see({removed: rolling}).verdict).toBe('rolled_out')
  })

  test('asks for no further read once it is remembered', () => {
    const wait = seenUnfinished()
    wait.cluster.isConsistent = false
    expect(wait.see().wantsConsistentRead).toBe(false)
  })

  test.each<Word>([{}, APPLYING])('holds the wait when it may no longer be read', before => {
    const rollout = shipped({
      ...deployment({name: 'canary'}),
      ...{apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', spec: {strategy: {canary: {}}}, status: {}}
    })
    const wait = waitingFor([shipper(before), done, rollout], {allowUnverified: true})
    wait.see()
    const seen = wait.cannotRead('forbidden', 'Rollout').see(shipper())
    expect(seen.verdict).toBe('pending')
    expect(seen.reason).toContain('can no longer be read: cannot list rollouts')
  })
})

test('the Canary of a named workload holds the wait when it vanishes unfinished', () => {
  const target = deployment({wanted: 0})
  const spec = {targetRef: {kind: 'Deployment', name: 'web'}}
  const canary = manifest('flagger.app/v1beta1', 'Canary', {}, {spec, status: {phase: 'Progressing'}})
  const wait = waitingFor([target, canary], naming(target))
  wait.see()
  expect(wait.see({removed: canary}).reason).toContain('Canary apps/web: was unfinished, and has vanished')
})

describe('a deployment that was unfinished', () => {
  const staging = shipper({name: 'staging'})
  const production = (patch = {}) => shipper({name: 'production', ...APPLYING}, patch)
  function afterRemoval(copy = production(), others = [staging]) {
    const wait = waitingFor([...others, copy])
    wait.see()
    return {wait, seen: wait.see({removed: copy})}
  }

  test('holds the wait when it vanishes, until it is back and done', () => {
    const {wait, seen} = afterRemoval()
    expect(seen.reason).toContain('Shipper apps/production: was unfinished, and has vanished')
    expect(wait.after(10 * MINUTE).verdict).toBe('pending')
    expect(wait.see(shipper({name: 'production'})).verdict).toBe('rolled_out')
  })

  test('holds the wait when it comes to deploy another chart', () => {
    const {wait} = afterRemoval()
    expect(wait.see(shipper({name: 'production', chart: 'other'})).verdict).toBe('pending')
  })

  test('holds the wait when only its workloads were unfinished', () => {
    const {seen} = afterRemoval(shipper(), [staging, rolling])
    expect(seen.reason).toContain('Shipper apps/web: was unfinished')
  })

  test('that a controller generated holds the wait for as long as it deploys another chart', () => {
    const {wait} = afterRemoval(production(ownedBy(staging)))
    wait.see(shipper({name: 'production', chart: 'other'}))
    expect(wait.after(MINUTE).verdict).toBe('pending')
  })

  test('holds nothing once what applied it has applied a spec without it', () => {
    const copy = production({metadata: {labels: {shipper: 'root'}}})
    const root = (word: Word) => shipper({name: 'root', chart: 'root', helm: false, ...word})
    const {wait, seen} = afterRemoval(copy, [staging, root({inventory: [copy]})])
    expect(seen.verdict).toBe('pending')
    expect(wait.see(root({...APPLYING, inventory: []})).verdict).toBe('pending')
    expect(wait.see(root({helm: undefined, inventory: []})).verdict).toBe('pending')
    expect(wait.see(root({inventory: []})).verdict).toBe('rolled_out')
  })

  test('holds nothing once the controller that generated it has not made it again', () => {
    const {wait, seen} = afterRemoval(production(ownedBy(staging)))
    expect(seen.verdict).toBe('pending')
    expect(wait.after(30_000).verdict).toBe('rolled_out')
  })

  test.each([
    ['was being deleted from the start', production(leaving)],
    ['did not follow', shipper({name: 'production', state: 'not_following'})]
  ])('may vanish if it %s', (_title, copy) => {
    expect(afterRemoval(copy).seen.verdict).toBe('rolled_out')
  })

  test('may vanish once it has finished', () => {
    const wait = waitingFor([shipper({name: 'staging', ...APPLYING}), production()])
    wait.see()
    wait.see(shipper({name: 'production'}))
    expect(wait.see({removed: production()}, staging).verdict).toBe('rolled_out')
  })

  test('is not remembered from a watch', () => {
    const wait = waitingFor([staging, production()])
    wait.cluster.isConsistent = false
    wait.see()
    expect(wait.see({removed: production()}).verdict).toBe('rolled_out')
  })
})

describe('a Job that fails and is cleared away', () => {
  const [running, failed] = (['running', 'failed'] as const).map(state => shipped(job({name: 'migrate', state})))
  function seenFailing(word = APPLYING, failure = failed) {
    const wait = waitingFor([shipper(word), done, running])
    wait.see()
    wait.cluster.isConsistent = false
    wait.see(failure)
    wait.see({removed: failure})
    return wait
  }

  test('fails the release once its deployer succeeds', () => {
    const wait = seenFailing()
    expect(wait.see().verdict).toBe('pending')
    expect(wait.see(shipper({since: NOW}))).toMatchObject({
      verdict: 'rollout_failed',
      reason: expect.stringContaining('Job apps/migrate: BackoffLimitExceeded')
    })
  })

  test.each<[string, Word[]]>([
    ['after a failed attempt', [{...APPLYING, attemptFailed: true}, {}]],
    ['in another attempt', [{...APPLYING, since: NOW}, {}]],
    ['under another version', [{runningVersion: '1.2.1', helm: {version: '1.2.1'}}]]
  ])('is forgotten %s', (_title, words) => {
    const wait = seenFailing()
    expect(words.map(word => wait.see(shipper(word)).verdict).at(-1)).toBe('rolled_out')
  })

  test.each<[string, Word, string]>([
    ['the same release', {inventory: [done, failed]}, 'rollout_failed'],
    ['a new release', {inventory: [done, failed], since: NOW}, 'rolled_out'],
    ['a new attempt', {...APPLYING, inventory: [done, failed]}, 'rolled_out'],
    ['an inventory without it', {inventory: [done]}, 'rolled_out']
  ])('after its deployer was done, and then %s', (_title, word, verdict) => {
    const wait = seenFailing({inventory: [done, failed]})
    wait.see(shipper(word))
    expect(wait.see(shipper({inventory: word.inventory, since: word.since})).verdict).toBe(verdict)
  })

  test('is not mended by a watch that tells late of its running', () => {
    const wait = seenFailing()
    wait.see(running)
    expect(wait.see({removed: running}, shipper()).verdict).toBe('rollout_failed')
  })

  test('in a retry, all through which its deployer tells of the attempt before, fails the release', () => {
    const wait = seenFailing({...APPLYING, attemptFailed: true})
    expect(wait.see(shipper()).verdict).toBe('rollout_failed')
  })

  test('is no leftover for having failed before its deployer dated the release anew', () => {
    const conditions = [{type: 'Failed', status: 'True', lastTransitionTime: timestamp(SINCE + MINUTE)}]
    const wait = waitingFor([shipper(APPLYING), done, running])
    wait.see()
    expect(wait.see(shipper({since: NOW}), mergePatch(failed, {status: {conditions}})).verdict).toBe('rollout_failed')
  })

  test('that is named has no outcome to keep while it runs', () => {
    const wait = waitingFor([running], naming(running))
    wait.see()
    expect(wait.see({removed: running}).reason).toContain('does not exist')
  })

  test('is mended by running it again', () => {
    const wait = seenFailing()
    const again = shipped(job({name: 'migrate'}, {metadata: {uid: 'again'}}))
    wait.see(again)
    expect(wait.see({removed: again}, shipper()).verdict).toBe('rolled_out')
  })

  test.each([
    [
      'a hook',
      mergePatch(failed, {metadata: {creationTimestamp: timestamp(), annotations: {'helm.sh/hook': 'pre-upgrade'}}})
    ],
    ['one that no consistent read has shown', mergePatch(failed, {metadata: {uid: 'long-gone'}})],
    [
      'a failure from before the release',
      mergePatch(failed, {
        status: {conditions: [{type: 'Failed', status: 'True', lastTransitionTime: timestamp(SINCE - MINUTE)}]}
      })
    ]
  ])('%s is not remembered', (_title, failure) => {
    expect(seenFailing(APPLYING, failure).see(shipper()).verdict).toBe('rolled_out')
  })

  test('that is named keeps its outcome only if a consistent read has shown it', () => {
    const outcomeAfter = (isConsistent: boolean) => {
      const wait = waitingFor([failed], naming(failed))
      wait.cluster.isConsistent = isConsistent
      wait.see()
      return wait.see({removed: failed}).verdict
    }
    expect([outcomeAfter(true), outcomeAfter(false)]).toEqual(['rollout_failed', 'pending'])
  })
})
