import {describe, expect, test} from '@jest/globals'
import {COMMIT, LATER, short} from '../../fixtures/commits.js'
import {manifest} from '../../fixtures/common.js'
import {apply, gitRepository, kustomization} from '../../fixtures/kustomization.js'
import {after} from '../../fixtures/story.js'
import {deployment, job} from '../../fixtures/workloads.js'
import type {Asked} from '../fake-view.js'
import {waitingForCommit} from '../revision.js'
import {workload} from '../serving/parts.js'
import {MINUTE} from '../waiting.js'
import {APPLYING, BEHIND, shipped, shipper, THE_COMMIT, waitingFor, type Word} from './shipper.js'

const web = shipped(deployment())
const [settings, canary] = [manifest('v1', 'ConfigMap', {}), manifest('flagger.app/v1beta1', 'Canary', {})]

describe('workloads on a cluster that we do not read', () => {
  test.each<[string, Word, Asked, string, string]>([
    ['that nobody checked', {}, {}, 'unverified', 'on another cluster'],
    ['whose check is off', {checks: []}, {}, 'unverified', 'Or turn it on.'],
    ['that their deployer checked', {checks: ['Deployment']}, {}, 'rolled_out', "on the word of Shipper's check"],
    ['the same under strict', {checks: ['Deployment']}, {strict: true}, 'unverified', 'strict does not take the word'],
    [
      'one of which its check cannot judge',
      {checks: ['Deployment'], inventory: [web, canary]},
      {},
      'unverified',
      'does not cover Canary apps/web'
    ],
    ['of which there are none', {inventory: [settings]}, {}, 'rolled_out', 'no workload was checked'],
    ['of a deployer that applied nothing', {helm: false}, {}, 'rolled_out', 'no workload was checked']
  ])('%s', (_title, word, goal, verdict, says) => {
    expect(waitingFor([shipper({remote: true, ...word})], goal).see()).toMatchObject({
      verdict,
      reason: expect.stringContaining(says)
    })
  })
})

describe('a forbidden read', () => {
  test.each<[string, string, Word, string]>([
    ['Job', 'may hide a part of the release', {}, 'unverified'],
    ['Job', 'is covered by the health check', {checks: ['Job']}, 'rolled_out'],
    ['Job', 'hides nothing that the inventory lists', {inventory: [web]}, 'rolled_out'],
    ['Job', 'hides what the inventory lists', {inventory: [web, job()]}, 'usage'],
    ['App', 'may hide a nested one', {checks: ['Deployment', 'Job']}, 'unverified'],
    ['App', 'is of a system that has no part', {inventory: [web]}, 'rolled_out'],
    ['Application', 'is of a system that has no part', {}, 'rolled_out']
  ])('of a %s that %s', (kind, _title, word, verdict) => {
    const seen = waitingFor([shipper(word), web])
      .cannotRead('forbidden', kind)
      .see()
    expect(seen.verdict).toBe(verdict)
    if (verdict !== 'rolled_out') expect(seen.reason).toMatch(/cannot list .*Grant that/)
  })

  test.each<[string, Word, Asked, string, string]>([
    ['that nobody checked', {}, {}, 'unverified', 'between two crashes'],
    ['that their deployer checked', {checks: ['Deployment']}, {}, 'rolled_out', "on the word of Shipper's check"],
    ['of another kind than it checks', {checks: ['Job']}, {}, 'unverified', 'does not cover Deployment apps/web'],
    ['under strict', {checks: ['Deployment']}, {strict: true}, 'unverified', 'strict does not take the word']
  ])('of pods with probes %s', (_title, word, goal, verdict, says) => {
    const wait = waitingFor([shipper(word), ...workload('Deployment').objects.map(object => shipped(object))], goal)
    expect(wait.cannotRead('forbidden', 'Pod').see()).toMatchObject({verdict, reason: expect.stringContaining(says)})
  })

  test('of a deployer is usage when it leaves the chart without a match', () => {
    expect(waitingFor([]).cannotRead('forbidden', 'HelmRelease').see().verdict).toBe('usage')
  })

  test('of a deployer whose system has a part may hide another deployment', () => {
    const wait = waitingForCommit([gitRepository(), after(kustomization(), apply(COMMIT))])
    expect(wait.cannotRead('forbidden', 'Application', 'App').see().verdict).toBe('rolled_out')
    expect(wait.cannotRead('forbidden', 'HelmRelease').see()).toMatchObject({
      verdict: 'unverified',
      reason: expect.stringContaining('cannot list helmreleases, so a deployment may have been missed')
    })
  })

  test('of the source of a deployer that can be read may hide it too', () => {
    const wait = waitingFor([shipper(), gitRepository(), kustomization()], THE_COMMIT)
    expect(wait.cannotRead('forbidden', 'GitRepository').see().verdict).toBe('unverified')
  })
})

test('a workload that its deployer skips is unverified, whatever its own state', () => {
  const skipped = shipped(deployment({updated: 1}), {metadata: {annotations: {skip: 'always'}}})
  const seen = waitingFor([shipper(), skipped]).see()
  expect(seen).toMatchObject({verdict: 'unverified', reason: expect.stringContaining('Remove `skip: always`.')})
  expect(seen.deployer).toMatchObject({state: 'unverified', workloads: [{state: 'unverified', ready: false}]})
})

describe('the verdict unverified', () => {
  const unchecked = shipper({name: 'edge', unchecked: 'its values were not seen'})

  test('names what was not seen and the ways out', () => {
    expect(waitingFor([unchecked]).see()).toMatchObject({
      reason:
        'Shipper apps/edge: its values were not seen. Look at it. `allow-unverified: true` lets it pass unchecked.',
      allowed: false
    })
  })

  test.each<[string, Word, string]>([
    ['comes only once nothing is moving', APPLYING, 'pending'],
    ['gives way to a failure', {state: 'failed'}, 'rollout_failed'],
    ['is worse than a pause', {...BEHIND, state: 'suspended', asksForChange: true}, 'unverified']
  ])('%s', (_title, other, verdict) => {
    expect(waitingFor([unchecked, shipper(other)], {onPause: 'succeed'}).see().verdict).toBe(verdict)
  })

  const paused = shipped(deployment({name: 'held', updated: 1, total: 3}), {spec: {paused: true}})
  const skipped = shipped(deployment(), {metadata: {annotations: {skip: 'always'}}})

  test.each([
    ['its deployer', [shipper({unchecked: 'its values were not seen'})], 'Shipper apps/web: its values'],
    ['another workload', [shipper(), skipped], 'Deployment apps/web: its deployer skips it']
  ])("for %s is worse than a workload's pause in the same deployment", (_title, given, says) => {
    expect(waitingFor([...given, paused], {onPause: 'succeed'}).see()).toMatchObject({
      verdict: 'unverified',
      reason: expect.stringContaining(says)
    })
  })

  test('does not stand in for another chart that nothing deploys', () => {
    const seen = waitingFor([unchecked], {charts: ['web', 'api'], allowUnverified: true}).see()
    expect(seen.verdict).toBe('not_applicable')
  })

  test('is announced while its deployer is still at work', () => {
    expect(waitingFor([shipper({...APPLYING, remote: true})]).see().warnings).toEqual([
      'Shipper apps/web will be unverified: its workloads are on another cluster'
    ])
  })

  test('is not given for a copy that is left behind', () => {
    expect(waitingFor([shipper(), shipper({...unchecked.status, state: 'not_following'})]).see().verdict).toBe(
      'rolled_out'
    )
  })

  test('waits for the workloads beneath it', () => {
    expect(waitingFor([shipper({unchecked: 'unseen'}), shipped(deployment({updated: 1}))]).see().verdict).toBe(
      'pending'
    )
  })

  test.each<[Asked, boolean]>([
    [{allowUnverified: true}, true],
    [{allowUnverified: true, strict: true}, false]
  ])('with %j passes: %s', (goal, allowed) => {
    expect(waitingFor([unchecked], goal).see()).toMatchObject({verdict: 'unverified', allowed})
  })

  test('waits for stable-for only where it would pass', () => {
    const verdictWith = (allowUnverified: boolean) =>
      waitingFor([unchecked], {allowUnverified, stableForMs: MINUTE}).see().verdict
    expect([verdictWith(true), verdictWith(false)]).toEqual(['pending', 'unverified'])
  })
})

describe('a pass says', () => {
  const pinned = shipper({name: 'pinned', state: 'not_following'})

  test.each<[string, Parameters<typeof waitingFor>, string, string[]]>([
    [
      'no more than that all is ready',
      [[shipper(), web]],
      '1 deployment runs web 1.2.0, and its 1 workload is ready',
      []
    ],
    ['how many copies were left behind', [[shipper(), pinned]], '1 of 2 deployments runs', ['1 of 2 deployments']],
    ['which later version runs', [[shipper({runningVersion: '1.3.0'})]], '(as part of 1.3.0)', ['as part of 1.3.0']],
    [
      'which later commit runs',
      [[shipper({later: {commit: LATER}})], THE_COMMIT],
      short(LATER),
      [`as part of commit ${short(LATER)}`]
    ],
    [
      'whose word it is',
      [[shipper({remote: true, checks: ['Deployment']})]],
      "Shipper's check",
      ["on the word of Shipper's check"]
    ],
    ['that no pod runs', [[shipper(), shipped(deployment({wanted: 0}))]], 'no pod runs', ['no pod runs']],
    [
      'nothing of one idle workload among others',
      [[shipper(), web, shipped(deployment({name: 'idle', wanted: 0}))]],
      'are ready',
      []
    ]
  ])('%s', (_title, given, says, caveats) => {
    const superseded = caveats.some(caveat => caveat.startsWith('as part of'))
    expect(waitingFor(...given).see()).toMatchObject({
      verdict: 'rolled_out',
      reason: expect.stringContaining(says),
      caveats,
      superseded
    })
  })
})
