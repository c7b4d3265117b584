import {describe, expect, test} from '@jest/globals'
import {app as kind} from '../../../src/kinds/giantswarm/app.js'
import {app, appOperatorReports, chartOperatorFails, deployApp, helmReports} from '../../fixtures/app.js'
import {manifest, PREVIOUS, WANTED} from '../../fixtures/common.js'
import {after, editSpec, Story, type Move} from '../../fixtures/story.js'
import {deployment} from '../../fixtures/workloads.js'
import {mergePatch} from '../../lab/manifest.js'
import {clusterOf, doesNotFollow, fails, GREEN, greenBut, look, testCases, waits, type Case} from '../outcome.js'

const at = (version: string, ...moves: Move[]) => after(app({version}), deployApp(), ...moves)
const bump = editSpec({version: WANTED})
const bumped = (...moves: Move[]) => at(PREVIOUS, bump, ...moves)
const annotated = (annotations: object, object = bumped()) => mergePatch(object, {metadata: {annotations}})
const needsPerson = (message: RegExp, nextStep?: RegExp) =>
  waits(new RegExp(`${message.source}.*a change still to apply`), nextStep)
const UNSEEN = {
  verdict: 'unverified',
  message: expect.stringMatching(/another cluster/),
  nextStep: expect.stringMatching(/remote-clusters/)
}
const FAST = {failFast: true}
const DEADLINE = {timeIsUp: true}
const REJECTIONS = [
  'values-schema-violation',
  'validation-failed',
  'invalid-manifest',
  'already-exists',
  'not-installed',
  'unknown-error'
]

// prettier-ignore
describe('versions and statuses', () => testCases([
  ['deployed', [at('v1.2.0')], {...GREEN, runningVersion: WANTED, follows: 'version v1.2.0', source: 'catalog charts'}],
  ['deployed, with a v and build metadata in the status', [app({}, {status: {version: 'v1.2.0+7', release: {status: 'deployed'}}})], GREEN],
  ['deployed, with pods to come', [at(WANTED), deployment({of: app(), available: 0})], {verdict: 'pending', workloads: [{ready: false}]}],
  ['new', [app()], waits(/has not reported/, /labels/)],
  ['with the old status', [bumped()], {...waits(/not applied 1.2.0 yet; the status is of 1.1.0$/), runningVersion: PREVIOUS}],
  ['with an old failure', [at(PREVIOUS, helmReports('failed', 'old'), bump)], waits(/of 1.1.0 \(failed: old\)/), FAST],
  ['pinned elsewhere', [at(PREVIOUS)], doesNotFollow(/pinned to 1.1.0/)],
  ['pinned to a newer version', [at('1.3.0')], doesNotFollow(/pinned to 1.3.0/)],
  ['moved away from the version', [at(WANTED, editSpec({version: PREVIOUS}))], doesNotFollow(/pinned/)],
  ['moved back to the version', [at('1.3.0', bump)], waits(/status is of 1.3.0/)],
  ['failed', [bumped(helmReports('failed', 'hook failed'))], fails(/1.2.0 failed: hook failed/)],
  ['failed, and pinned back', [bumped(helmReports('failed', 'hook failed'), editSpec({version: PREVIOUS}))], fails(/1.2.0 failed.*hook failed.*stopped following/)],
  ['rejected, and pinned back', [bumped(chartOperatorFails('invalid-manifest', 'web-1.2.0.tgz'), editSpec({version: PREVIOUS}))], fails(/1.2.0 failed/)],
  ['pinned to another version that failed', [at(PREVIOUS, helmReports('failed', 'old'))], doesNotFollow(/pinned/)],
  ['another build than the wanted one', [at('1.2.0+41')], {verdict: expect.not.stringMatching('rolled_out'), message: expect.stringMatching(/not the build \+42/)}, {version: '1.2.0+42'}],
  ['another build than its spec names', [at('1.2.0+41', editSpec({version: '1.2.0+42'}))], waits(/not applied/)],
  ['the wanted build', [at('1.2.0+42')], GREEN, {version: '1.2.0+42'}],
  ['waiting for other Apps', [annotated({'app-operator.giantswarm.io/depends-on': 'db,cache'})], waits(/depends on db,cache/)],
  ['by its own spec', [at('5.0.0')], GREEN, {charts: [], workloads: [{...kind.resource, namespace: 'apps', name: 'web'}]}],
  ...['pending-install', 'pending-upgrade', 'pending-rollback', 'uninstalling', 'uninstalled', 'superseded', 'unknown'].map((status): Case =>
    [status, [bumped(helmReports(status))], waits(new RegExp(status)), FAST]),
  ...['app-version-not-found', 'app-not-found', 'index-not-found', 'catalog-empty'].map((status): Case =>
    [status, [bumped(appOperatorReports(status, 'no 1.2.0'))], waits(/cannot fetch/, /catalog charts/), FAST]),
  ['chart-pull-failed', [bumped(chartOperatorFails('chart-pull-failed', 'web-1.2.0.tgz'))], {verdict: 'timeout', runningVersion: PREVIOUS}, DEADLINE],
  ...['configmap-merge-failed', 'secret-merge-failed', 'resource-not-found'].map((status): Case =>
    [status, [bumped(appOperatorReports(status, 'missing'))], waits(/configuration/), FAST]),
  ...REJECTIONS.flatMap((status): Case[] => [
    [`${status} of unknown age`, [bumped(chartOperatorFails(status, 'bad 11.2.0'))], waits(/may predate/), FAST],
    [`${status} that names the version`, [bumped(chartOperatorFails(status, 'bad web-1.2.0.tgz'))], fails(/1.2.0 was rejected/), DEADLINE]
  ])
]))

describe('write by write', () => {
  const rejects = chartOperatorFails('invalid-manifest', 'bad')
  const notFound = appOperatorReports('app-version-not-found', '')

  test.each([
    ['an upgrade', bumped(), [notFound, deployApp()], 'rolled_out'],
    ['a failure', bumped(), [helmReports('pending-upgrade'), helmReports('failed')], 'rollout_failed'],
    ['a rejection that follows the change', bumped(), [rejects], 'rollout_failed'],
    [
      'an old rejection that comes and goes',
      at(PREVIOUS, rejects, bump),
      [notFound, rejects, deployApp()],
      'rolled_out'
    ]
  ])('%s', (_title, first, moves, verdict) => {
    const cluster = clusterOf([])
    const verdicts = [first, ...new Story(first).play(...moves)].map(state => {
      cluster.objects = [state]
      return look(cluster, FAST).verdict
    })
    expect(verdicts).toEqual([...verdicts.slice(1).map(() => 'pending'), verdict])
  })
})

const APP_CORDON = 'app-operator.giantswarm.io/cordon-until'
const CHART_CORDON = 'chart-operator.giantswarm.io/cordon-until'
const PAST = '2020-01-01T00:00:00Z'

// prettier-ignore
describe('pauses and cordons', () => testCases([
  ...['app-operator.giantswarm.io', 'operatorkit.giantswarm.io', 'cluster.x-k8s.io', 'chart-operator.giantswarm.io'].map((prefix): Case =>
    [`${prefix}/paused`, [annotated({[`${prefix}/paused`]: 'true'})], needsPerson(/paused/, new RegExp(prefix))]),
  ['paused: false', [annotated({'cluster.x-k8s.io/paused': 'false'})], waits(/not applied/)],
  ['paused at the version', [annotated({'cluster.x-k8s.io/paused': 'true'}, at(WANTED))], greenBut(/runs 1.2.0 but is suspended/)],
  ['a cordon', [annotated({[APP_CORDON]: '2999-01-01T00:00:00Z'})], needsPerson(/cordon-until/)],
  ['an unreadable cordon', [annotated({[APP_CORDON]: 'soon'})], needsPerson(/cordon-until/)],
  ['an expired cordon', [annotated({[APP_CORDON]: PAST}, bumped(appOperatorReports('cordoned', '')))], waits(/cordoned/)],
  ['a cordon in the status alone', [bumped(appOperatorReports('cordoned', ''))], needsPerson(/cordon-until/)],
  ["chart-operator's cordon, whatever its date", [annotated({[CHART_CORDON]: PAST, 'chart-operator.giantswarm.io/cordon-reason': 'x'})], needsPerson(/chart-operator/)],
  ['the same without a reason', [annotated({[CHART_CORDON]: PAST})], waits(/not applied/)],
  ['a cordon on the Chart', [bumped(chartOperatorFails('CORDONED', ''))], needsPerson(/chart-operator/)]
]))

describe('matching and contents', () => {
  const shop = after(app({name: 'shop', chart: 'web', releaseNamespace: 'store'}), deployApp())

  // prettier-ignore
  testCases([
    ["by spec.name, with the release named after the object", [shop, deployment({of: shop}), deployment({of: app(), available: 0})], {...GREEN, workloads: [{name: 'shop', namespace: 'store'}]}],
    ["not by the object's name", [app({chart: 'other'})], {deployments: []}],
    ['not outside namespaces', [shop], {deployments: []}, {namespaces: ['store']}],
    ['not without a spec', [manifest('application.giantswarm.io/v1alpha1', 'App', {})], {verdict: 'not_applicable'}],
    ['on a workload cluster', [after(app({cluster: 'edge'}), deployApp())], UNSEEN],
    ['the same without inCluster', [after(app({cluster: 'edge'}, {spec: {kubeConfig: {inCluster: null}}}), deployApp())], UNSEEN]
  ])

  test.each([
    ['edge-shop', 'edge', 'shop'],
    ['shop-edge', 'edge', 'shop'],
    ['edge-shop', undefined, 'edge-shop']
  ])('the release of %s on cluster %s is %s', (name, cluster, expected) => {
    const object: any = app({name, cluster})
    const {result} = clusterOf([]).pass(context => kind.judge(object, {type: 'spec', revision: undefined}, context))
    expect(result.release.helm?.name).toBe(expected)
  })
})
