import {describe, expect, test} from '@jest/globals'
import {Unavailable, type Build} from '../../../src/judge/api/index.js'
import {isLeftover} from '../../../src/judge/evaluate/attribution.js'
import {helmReleases} from '../../../src/kinds/flux/helm-release/resource.js'
import type {KubeObject} from '../../../src/model/kubernetes.js'
import {digestOf} from '../../fixtures/flux.js'
import {deployment, job, replicaSet} from '../../fixtures/workloads.js'
import {timestamp, type Manifest} from '../../lab/manifest.js'
import {MINUTE} from '../waiting.js'
import {APPLYING, createdAt, NOW, shipped, shipper, SINCE, waitingFor, type Word} from './shipper.js'

describe("a workload's chart label", () => {
  const labels = (version: string) => ({labels: {'helm.sh/chart': version.includes('-') ? version : `web-${version}`}})
  const labelled = (own: string, template = own, manager = 'helm') =>
    shipped(deployment(), {
      metadata: {
        ...labels(own),
        managedFields: [{manager, fieldsV1: {'f:metadata': {'f:labels': {'f:helm.sh/chart': {}}}}}]
      },
      spec: {template: {metadata: labels(template)}}
    })
  const helm = {otherVersions: ['1.1.0']}
  const setAt = (version: string) =>
    replicaSet(
      labelled(version),
      {},
      {metadata: {annotations: {'deployment.kubernetes.io/revision': '0'}, name: 'web-0', uid: 'set-0'}}
    )

  test.each<[string, Manifest[], Word['helm'], string]>([
    ['of the version', [labelled('1.2.0_abc')], helm, 'rolled_out'],
    ['of the version before', [labelled('1.1.0')], helm, 'pending'],
    ['of the version before on its template alone', [labelled('1.2.0', '1.1.0', 'shipper')], helm, 'pending'],
    [
      'of a version that a revision of it has left behind',
      [labelled('1.0.0'), replicaSet(labelled('1.0.0')), setAt('1.2.0')],
      {},
      'pending'
    ],
    ['of a subchart of the same name', [labelled('0.4.0')], helm, 'rolled_out'],
    [
      'of such a subchart at a version that its parent once had',
      [labelled('1.1.0', '1.1.0', 'shipper')],
      helm,
      'rolled_out'
    ],
    ['of another chart', [labelled('web-ui-1.1.0')], helm, 'rolled_out']
  ])('%s', (_title, objects, helm, verdict) => {
    const seen = waitingFor([shipper({helm}), ...objects]).see()
    expect(seen.verdict).toBe(verdict)
    if (verdict === 'pending') expect(seen.reason).toMatch(/is labelled with 1\.\d\.0, not 1\.2\.0/)
  })

  test('says nothing while the upgrade is under way', () => {
    const wait = waitingFor([shipper({...APPLYING, helm}), shipped(labelled('1.1.0'), {status: {updatedReplicas: 1}})])
    expect(wait.see().workloads[0].message).not.toContain('labelled')
  })
})

test.each<[string, number, number | undefined, string]>([
  ['the release made', SINCE + 1000, SINCE + MINUTE, 'pending'],
  ['came before the release', SINCE - 1000, SINCE + MINUTE, 'rolled_out'],
  ['someone made after the release', SINCE + 2 * MINUTE, SINCE + MINUTE, 'rolled_out'],
  ['may have come after the release', SINCE + 1000, undefined, 'rolled_out']
])('a Deployment that has gone back from a ReplicaSet which %s', (_title, madeAt, until, verdict) => {
  const back = shipped(deployment({version: '1.1.0', generation: 3}))
  const sets = [
    replicaSet(back, {}, createdAt(SINCE - 60 * MINUTE)),
    replicaSet(deployment({generation: 2}), {total: 0}, createdAt(madeAt))
  ]
  expect(waitingFor([shipper({until}), back, ...sets]).see().verdict).toBe(verdict)
})

test.each<[string, Record<string, number>, number, string]>([
  ['kubectl has put back', {shipper: SINCE, kubectl: NOW}, SINCE, 'pending'],
  ['Reloader has taken back, with its ConfigMap', {shipper: 0, Reloader: NOW}, SINCE - MINUTE, 'rolled_out'],
  ['kubectl has put back beside Reloader', {shipper: 0, Reloader: NOW, kubectl: NOW}, SINCE - MINUTE, 'pending'],
  ['kubectl has given a new template', {shipper: SINCE, kubectl: NOW}, SINCE - 90 * MINUTE, 'rolled_out'],
  ['its deployer has put back', {shipper: NOW, kubectl: NOW - MINUTE}, SINCE, 'rolled_out'],
  [
    'was put back before the release, which agrees',
    {shipper: 0, kubectl: SINCE - MINUTE},
    SINCE - 2 * MINUTE,
    'rolled_out'
  ],
  ['its deployer does not write under its own name', {other: SINCE, kubectl: NOW}, SINCE, 'rolled_out']
])('a Deployment without a chart that %s', (_title, writes, otherMadeAt, verdict) => {
  const fieldsV1 = {'f:spec': {'f:template': {}}}
  const managedFields = Object.entries(writes).map(([manager, at]) => ({manager, time: timestamp(at), fieldsV1}))
  const web = deployment({version: '1.1.0', generation: 3}, {metadata: {managedFields}})
  const sets = [
    replicaSet(web, {}, createdAt(SINCE - 60 * MINUTE)),
    replicaSet(deployment({generation: 2}), {total: 0}, createdAt(otherMadeAt))
  ]
  expect(waitingFor([shipper({helm: false, inventory: [web]}), web, ...sets]).see().verdict).toBe(verdict)
})

test('a Deployment whose present ReplicaSet is of the release has not been put back', () => {
  const web = shipped(deployment({generation: 3}))
  const sets = [
    replicaSet(web, {}, createdAt(SINCE + 2000)),
    replicaSet(deployment({version: 'x', generation: 2}), {total: 0}, createdAt(SINCE + 1000))
  ]
  expect(waitingFor([shipper({until: NOW}), web, ...sets]).see().verdict).toBe('rolled_out')
})

describe('build metadata', () => {
  test.each<[string, string | undefined, string]>([
    ['1.2.0+build.42', 'build.42', 'rolled_out'],
    ['1.2.0_build.42', 'build.42', 'rolled_out'],
    ['1.2.0+build.42', 'build.41', 'pending'],
    ['1.2.0+build.42', '', 'pending'],
    ['1.2.0+build.42', undefined, 'rolled_out'],
    ['1.2.0', 'build.41', 'rolled_out']
  ])('%s is wanted, and the source has %j', (version, metadata, verdict) => {
    expect(waitingFor([shipper({build: {version: '1.2.0', metadata}})], {version}).see().verdict).toBe(verdict)
  })

  test("another build's failure is not this one's, and the deployer is asked to look again", () => {
    const refetch = [{resource: {kind: helmReleases.kind} as any, namespace: 'apps', name: 'web', annotation: 'look'}]
    const word: Word = {state: 'failed', attemptFailed: true, build: {version: '1.2.0', metadata: 'a', refetch}}
    expect(waitingFor([shipper(word)], {version: '1.2.0+b', reconcile: true, failFast: true}).see()).toMatchObject({
      verdict: 'pending',
      reason: expect.stringContaining('has 1.2.0+a, not the build +b'),
      reconcileRequests: refetch
    })
  })

  test('that a pinned copy will never fetch is not waited for', () => {
    const build: Build = {version: '1.2.0', metadata: 'a', stuck: {state: 'not_following', message: 'is pinned to it'}}
    expect(waitingFor([shipper({build})], {version: '1.2.0+b'}).see()).toMatchObject({
      verdict: 'not_applicable',
      reason: expect.stringContaining('not the build +b, and is pinned to it')
    })
  })

  test('of a later version does not count', () => {
    const word = {runningVersion: '1.3.0', build: {version: '1.3.0', metadata: 'a'}}
    expect(waitingFor([shipper(word)], {version: '1.2.0+b'}).see().verdict).toBe('rolled_out')
  })
})

describe('a digest', () => {
  const address = 'oci://registry.example.com/charts/web'
  const [ours, other] = ['ours', 'other'].map(digestOf)

  test.each<[string, Build['fetched'], string | undefined, string]>([
    ['that was published', {address, digest: ours}, undefined, 'rolled_out'],
    ['from before the tag was pushed again', {address: `${address.toUpperCase()}/`, digest: other}, ours, 'pending'],
    ['that was pushed after our first look', {address, digest: other}, other, 'rolled_out'],
    ['from a mirror', {address: 'oci://mirror.example.com/web', digest: other}, undefined, 'rolled_out'],
    ['of another algorithm', {address, digest: 'sha512:abc'}, ours, 'rolled_out'],
    ['of which the repository no longer tells', {address, digest: other}, '', 'rolled_out']
  ])('%s', (_title, fetched, fresh, verdict) => {
    const target = {
      type: 'chart',
      name: 'web',
      version: '1.2.0',
      named: true,
      repository: '',
      published: {address, digest: ours}
    } as const
    const wait = waitingFor([shipper({build: {version: '1.2.0', fetched}})], {targets: [target]})
    let looks = 0
    wait.cluster.facts.digest = () => (looks++, fresh)
    expect(wait.see().verdict).toBe(verdict)
    expect(looks).toBe(fresh === undefined ? 0 : 1)
  })
})

describe('a later version', () => {
  const running = () => waitingFor([shipper({runningVersion: '1.3.0'})])

  test('that lacks the released commit does not count', () => {
    const wait = running()
    wait.cluster.facts.laterLacks = true
    expect(wait.see()).toMatchObject({
      verdict: 'not_applicable',
      reason: expect.stringContaining('1.3.0, which lacks the commit')
    })
  })

  test('counts, with a warning, once GitHub has failed to answer for a while', () => {
    const wait = running()
    wait.cluster.facts.laterLacks = () => {
      throw new Unavailable('unreachable', 'GitHub is down')
    }
    expect(wait.see().verdict).toBe('pending')
    expect(wait.after(20_000)).toMatchObject({
      verdict: 'rolled_out',
      warnings: expect.arrayContaining([expect.stringContaining('GitHub is down')])
    })
  })

  test('is the only reason to ask GitHub', () => {
    const wait = waitingFor([shipper()])
    wait.cluster.facts.laterLacks = true
    expect(wait.see().verdict).toBe('rolled_out')
  })
})

describe('what an earlier release left behind', () => {
  const web = shipped(deployment())
  const failedAt = (at: number, patch = {}) =>
    shipped(
      job(
        {name: 'migrate'},
        {status: {conditions: [{type: 'Failed', status: 'True', lastTransitionTime: timestamp(at)}]}}
      ),
      patch
    )
  const [before, stuck] = [failedAt(SINCE - MINUTE), shipped(deployment({name: 'old', updated: 0}))]
  const ofTheVersion = {metadata: {labels: {'helm.sh/chart': 'web-1.2.0'}}}
  const byOperator = {metadata: {ownerReferences: [{kind: 'Database', name: 'db', uid: 'db'}]}}

  test.each<[string, Manifest, Word, boolean]>([
    ['a Job that failed before', before, {}, true],
    ['a Job that failed since', failedAt(NOW), {}, false],
    ['a Job that failed within the slack of two clocks', failedAt(SINCE - 1000), {}, false],
    ['a Job of this version that failed before', failedAt(SINCE - MINUTE, ofTheVersion), {}, false],
    ['a Job in the inventory that failed before', before, {inventory: [web, before]}, false],
    ['a Deployment outside the inventory', stuck, {inventory: [web]}, true],
    ['a Deployment where there is no inventory', stuck, {}, false],
    ["an operator's Deployment outside the inventory", shipped(stuck, byOperator), {inventory: [web]}, false]
  ])('%s', (_title, object, word, isLeft) => {
    const seen = waitingFor([shipper(word), web, object]).see()
    expect(seen.verdict === 'rolled_out').toBe(isLeft)
    expect(seen.warnings.join().includes('is left over from an earlier release')).toBe(isLeft)
  })

  test('is never an object that Helm did not make', () => {
    expect(isLeftover(deployment() as KubeObject, false, undefined, {live: 'desired'})).toBe(false)
  })

  test('is not told by the inventory of the release before', () => {
    expect(waitingFor([shipper({...APPLYING, inventory: [web]}), web, stuck]).see().workloads).toHaveLength(1)
  })
})
