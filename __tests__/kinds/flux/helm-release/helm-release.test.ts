import {describe, expect, test} from '@jest/globals'
import {helmRelease as kind} from '../../../../src/kinds/flux/helm-release/helm-release.js'
import {hex, PREVIOUS, WANTED} from '../../../fixtures/common.js'
import {generatedHelmChart, helmChart, helmRelease, helmRepository} from '../../../fixtures/flux.js'
import {attempt, beginRun, deployWithOldFlux, helmSucceeds, stall} from '../../../fixtures/helm-controller.js'
import {after, editSpec, Story} from '../../../fixtures/story.js'
import {deployment} from '../../../fixtures/workloads.js'
import {clusterOf, fails, GREEN, greenBut, look, testCases, waits, type Asking} from '../../outcome.js'
import {
  CHANGED,
  digest,
  failing,
  oci,
  ran,
  release,
  revision,
  rolledBack,
  source,
  SUSPEND,
  torn,
  unverified
} from './parts.js'

const found = (...names: string[]) => ({deployments: names.map(name => ({name}))})
const installed = (object: any, chart: string) => new Story(object, {chart}).play(ran(WANTED)).at(-1)!
const shared = oci(WANTED, {name: 'shared', namespace: 'flux-system', chart: 'web'})
const ofShared = helmRelease({name: 'shop', source: shared})
const git = source('GitRepository', 'main@sha1:aaaa')
const ofGit = helmRelease({name: 'shop', template: {chart: './chart', repository: git}})
const HERE = {namespaces: ['apps']}

describe('matching', () => {
  // prettier-ignore
  testCases([
    ["by the source's URL", [shared, ofShared], found('shop')],
    ['by the history, whatever the URL', [oci(WANTED, {chart: 'mirror'}), release(ran(WANTED))], found('web')],
    ['by a HelmChart', [helmChart({name: 'c', chart: 'web'}), helmRelease({name: 'shop', source: helmChart({name: 'c'})})], found('shop')],
    ['by spec.chart', [helmRelease({name: 'shop', template: {chart: 'web'}})], found('shop')],
    ['by the chart at a Git path, before the first install', [git, generatedHelmChart(ofGit, {}, {status: {observedChartName: 'web'}}), ofGit], found('shop')],
    ["not by the object's name", [oci(WANTED, {chart: 'other'}), helmRelease()], found()],
    ['not by a longer name', [helmRelease({template: {chart: 'web-extras'}})], {...found(), reason: expect.stringContaining('did you mean web-extras')}],
    ['not by a chart that spec.chart has dropped', [installed(helmRelease({template: {chart: 'next'}}), 'web')], found()],
    ["not by another namespace's source of that name", [oci(WANTED, {namespace: 'other'}), helmRelease()], found()],
    ['not outside namespaces', [shared, ofShared], found(), {namespaces: ['other']}],
    ['through a source outside namespaces', [shared, ofShared], found('shop'), HERE],
    ['through it once installed', [shared, installed(ofShared, 'web')], GREEN, HERE]
  ])

  const denied = (forbidden: string, objects: object[]) =>
    look(Object.assign(clusterOf(objects), {unavailable: {[forbidden]: 'forbidden'}}))
  const templated = after(helmRelease({name: 'shop', template: {chart: 'web'}}), ran(WANTED))
  const usage = (plural: string) => ({verdict: 'usage', reason: expect.stringContaining(plural)})

  // prettier-ignore
  test.each([
    ["a match's source", 'OCIRepository', [oci(), release(ran(WANTED))], usage('ocirepositories')],
    ["a match's repository", 'HelmRepository', [templated], usage('helmrepositories')],
    ['a source that may hide the only match', 'OCIRepository', [oci(), helmRelease()], usage('ocirepositories')],
    ['a source that may hide a second match', 'OCIRepository', [oci(), helmRelease(), templated], unverified(/ocirepositories/)],
    ['a kind of source that nothing uses', 'OCIRepository', [templated], GREEN]
  ])('when it may not read %s', (_title, forbidden, objects, expected) => {
    expect(denied(forbidden, objects)).toMatchObject(expected)
  })

  test('refuses Flux 2.1', () => {
    const old = after(helmRelease({flux: '2.1', template: {}}), deployWithOldFlux(WANTED))
    expect(() => look(clusterOf([old]))).toThrow(/Flux 2.2 or later/)
  })
})

describe('a release judged by its own spec', () => {
  const named: Asking = {charts: [], version: '', workloads: [{...kind.resource, namespace: 'apps', name: 'web'}]}
  // prettier-ignore
  testCases([
    ['at what its source holds', [oci('5.0.0'), release(ran('5.0.0'))], GREEN, named],
    ['with a source that has no status', [oci(WANTED, {}, {status: null}), release(ran('5.0.0'))], GREEN, named],
    ['behind its source', [oci('5.1.0'), release(ran('5.0.0'))], waits(/5.1.0 is fetched/), named],
    ['behind its pin', [oci('5.0.0', {ref: {tag: '5.1.0'}, ...CHANGED}), release(ran('5.0.0'))], waits(/has not fetched/), named],
    ['with a changed range', [oci('5.0.0', CHANGED), release(ran('5.0.0'))], waits(/has not fetched/), named],
    ['with a new artifact under latest', [oci(WANTED, {ref: {}}, revision(`latest@${digest('new')}`)), release(ran('5.0.0'))], waits(/a new artifact/), named],
    ['with new values', [oci('5.0.0'), release(ran('5.0.0'), editSpec({values: {a: 1}}))], waits(/present spec/), named],
    ['rolled back', [oci('5.1.0'), release(ran('5.0.0'), rolledBack('5.1.0'), stall())], fails(/5.1.0 failed/), named],
    ['failed at a version that is no longer asked for', [oci('5.2.0'), release(ran('5.0.0'), failing('5.1.0'), stall())], waits(/5.2.0/), named]
  ])
})

describe('reconcile requests', () => {
  const templated = after(helmRelease({template: {}}), ran(PREVIOUS))
  const behind = generatedHelmChart(templated, {fetched: PREVIOUS})

  // prettier-ignore
  test.each([
    ['a source that is behind', [oci(PREVIOUS), release(ran(PREVIOUS))], ['OCIRepository web'], ['OCIRepository web']],
    ['the repository before its chart', [helmRepository(), behind, templated], ['HelmRepository charts', 'HelmChart apps-web'], ['HelmRepository charts', 'HelmChart apps-web']],
    ['no static repository', [helmRepository({oci: true}), behind, templated], ['HelmChart apps-web'], ['HelmChart apps-web']],
    ['the release, once it has failed to start by itself', [oci(), release(ran(PREVIOUS))], [], ['HelmRelease web']],
    ['no release that is starting', [oci(), release(ran(PREVIOUS), beginRun())], [], []],
    ['no release that is acting', [oci(), release(ran(PREVIOUS), attempt(WANTED))], [], []],
    ['no release that is acting on another version', [oci(), release(ran(PREVIOUS), attempt('1.1.9'))], [], []],
    ['no release that is remediating', [oci(), release(ran(PREVIOUS), failing('1.1.9'))], [], []],
    ['nothing suspended', [oci(PREVIOUS, {}, SUSPEND), release(ran(PREVIOUS))], [], []],
    ['nothing pinned elsewhere', [oci(PREVIOUS, {ref: {tag: PREVIOUS}}), release(ran(PREVIOUS))], [], []],
    ['nothing that is done', [oci(), release(ran(WANTED))], [], []]
  ])('%s', (_title, objects, atOnce, later) => {
    const cluster = clusterOf(objects)
    expect(look(cluster, {reconcile: true}).requests).toEqual(atOnce)
    cluster.now += 1_000
    expect(look(cluster, {reconcile: true}).requests).toEqual(later)
  })

  test('the one to a release is void once it has changed', () => {
    const idle = release(ran(PREVIOUS))
    const cluster = clusterOf([oci(), {...idle, metadata: {...idle.metadata, resourceVersion: '7'}}])
    look(cluster, {reconcile: true})
    cluster.now += 1_000
    expect(look(cluster, {reconcile: true}).reconcileRequests).toMatchObject([{resourceVersion: '7'}])
  })
})

describe('contents', () => {
  const long = 'n'.repeat(54)
  const running = release(ran(WANTED))
  const namesake = deployment({of: helmRelease({namespace: 'other'}), available: 0})

  test.each([
    [{}, {name: 'web', namespace: 'apps'}],
    [{targetNamespace: 'shop'}, {name: 'shop-web', namespace: 'shop'}],
    [
      {targetNamespace: 'shop', releaseName: 'store'},
      {name: 'store', namespace: 'shop'}
    ],
    [{releaseName: long}, {name: `${long.slice(0, 40)}-${hex(long, 12)}`}]
  ])('names the Helm release of %j', (spec, expected) => {
    const object: any = helmRelease({}, {spec})
    const {result} = clusterOf([]).pass(context => kind.judge(object, {type: 'spec', revision: undefined}, context))
    expect(result.release.helm).toMatchObject(expected)
  })

  // prettier-ignore
  testCases([
    ['waits for a workload in any namespace', [oci(), running, deployment({of: running, namespace: 'far', available: 0})], {verdict: 'pending', workloads: [{namespace: 'far', ready: false}]}],
    ['waits for the inventory of new values, which comes one write after Ready', [oci(), after(running, editSpec({values: {a: 1}}), attempt(WANTED), torn(helmSucceeds()))], waits(/present spec/)],
    ["leaves out a namesake's workload", [oci(), running, namesake], {...GREEN, workloads: []}],
    ['warns of workloads on another cluster', [oci(), after(helmRelease({}, {spec: {kubeConfig: {secretRef: {name: 'edge'}}}}), ran(WANTED))], greenBut(/another cluster/)],
    ['is not green while being deleted', [oci(), {...running, metadata: {...running.metadata, deletionTimestamp: '2026-01-01T00:00:00Z'}}], {verdict: 'pending', message: 'is being deleted'}]
  ])
})
