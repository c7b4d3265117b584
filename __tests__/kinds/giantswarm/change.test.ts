import {describe, expect, test} from '@jest/globals'
import {app as kind} from '../../../src/kinds/giantswarm/app.js'
import {trimObject} from '../../../src/model/trim.js'
import {app} from '../../fixtures/app.js'
import {COMMIT, LATER, OLD} from '../../fixtures/commits.js'
import {manifest, WANTED} from '../../fixtures/common.js'
import {apply, changeEvent, gitRepository, kustomization} from '../../fixtures/kustomization.js'
import {after} from '../../fixtures/story.js'
import {waitingForCommit} from '../../judge/revision.js'
import {NOW} from '../../judge/rules/shipper.js'
import {MINUTE, naming, Waiting} from '../../judge/waiting.js'
import {mergePatch, timestamp, type Manifest} from '../../lab/manifest.js'
import {clusterOf} from '../outcome.js'

const LONG_AGO = NOW - 600 * MINUTE
const FETCHED = NOW - MINUTE
const PAUSED = {metadata: {annotations: {'app-operator.giantswarm.io/paused': 'true'}}}
const NEW_CONFIG = {spec: {extraConfigs: [{name: 'more'}]}}
const NEW_TIMEOUT = {spec: {upgrade: {timeout: '9m'}}}
const CHARTED = {metadata: {labels: {'helm.sh/chart': 'bundle-2.0.0'}}}

/** An App at the wanted version, by when each part was last written. */
function written(times: Record<string, number> = {}, patch: object = {}, state = 'deployed'): Manifest {
  const {deployed = LONG_AGO, spec = deployed, config = deployed, status = deployed, generation = 2} = times
  const entry = (manager: string, at: number, fieldsV1: object) => ({manager, time: timestamp(at), fieldsV1})
  const managedFields = [
    entry('kustomize-controller', spec, {'f:spec': {}}),
    entry('app-operator', config, {
      'f:metadata': {'f:annotations': {'f:app-operator.giantswarm.io/latest-secret-version': {}}}
    }),
    entry('app-operator', status, {'f:status': {}}),
    entry('kubectl-label', NOW, {'f:metadata': {'f:labels': {'f:team': {}}}})
  ]
  const userConfig = {configMap: {name: 'values', namespace: 'apps'}}
  const object = mergePatch(app({generation}, {spec: {userConfig}}), patch)
  const release = {status: state, lastDeployed: timestamp(deployed)}
  return {...object, metadata: {...object.metadata, managedFields}, status: {version: WANTED, release}}
}

const root = after(kustomization({name: 'root'}), apply(COMMIT, [app(), manifest('v1', 'ConfigMap', {name: 'values'})]))
const newValues = changeEvent(root, 'ConfigMap/apps/values configured', NOW)
const committed = (...objects: Manifest[]) =>
  waitingForCommit([gitRepository({fetchedAt: FETCHED}), root, ...objects], {onPause: 'succeed'})

describe('a commit', () => {
  test.each([
    ['that leaves the App alone', [written()]],
    ['after a write that never needed applying', [written({spec: FETCHED - MINUTE})]],
    ['that relabels an App whose spec has never changed', [written({spec: NOW - 1000, generation: 1})]],
    ['whose change is applied', [written({spec: FETCHED, deployed: FETCHED + 1000})]],
    ['whose change is applied by a slow clock', [written({spec: NOW, deployed: NOW - 2000})]],
    ['whose values were applied before Flux told of them', [written({deployed: FETCHED}), newValues]],
    ['that leaves a paused App alone', [written({}, PAUSED)]]
  ])('%s passes at once', (_title, objects) => expect(committed(...objects).see().verdict).toBe('rolled_out'))

  describe.each([
    ['spec', {spec: FETCHED}, [], /its spec has changed/],
    ['configuration, as app-operator tells', {config: FETCHED}, [], /its configuration has changed/],
    ['values, as only Flux tells', {}, [newValues], /ConfigMap apps\/values has changed/]
  ])('that changes its %s', (_title, times, others, message) => {
    test('is waited for until Helm has run', () => {
      const waiting = committed(written(times), ...others)
      waiting.see()
      expect(waiting.after(2 * MINUTE)).toMatchObject({verdict: 'pending', reason: expect.stringMatching(message)})
      expect(waiting.see(written({...times, deployed: NOW})).verdict).toBe('rolled_out')
    })

    test('is unverified if Helm never runs', () => {
      const waiting = committed(written(times), ...others)
      expect(waiting.after(6 * MINUTE)).toMatchObject({verdict: 'unverified', reason: expect.stringMatching(message)})
    })

    test('needs a person while the App is paused', () =>
      expect(committed(written(times, PAUSED), ...others).see().verdict).toBe('paused'))

    test('is not failed by the failure that it may mend, unless Helm never runs', () => {
      const waiting = committed(written(times, {}, 'failed'), ...others)
      expect([waiting.see().verdict, waiting.after(6 * MINUTE).verdict]).toEqual(['pending', 'rollout_failed'])
    })
  })

  test.each([
    ['only relabels the App', {}, 2, 'rolled_out'],
    ['only pauses it', PAUSED, 2, 'rolled_out'],
    ['changes only how Helm is to run', NEW_TIMEOUT, 3, 'rolled_out'],
    ['changes the spec', NEW_CONFIG, 3, 'pending'],
    ['changes the spec of one that a chart relabels', {...CHARTED, ...NEW_CONFIG}, 3, 'pending']
  ])('that is seen to arrive, and %s', (_title, patch, generation, verdict) => {
    const behind = after(kustomization({name: 'root'}), apply(OLD, [app()]))
    const waiting = committed(behind, written())
    expect(waiting.see().verdict).toBe('pending')
    expect(waiting.see(root, written({spec: FETCHED, generation}, patch)).verdict).toBe(verdict)
  })

  test('that gives a failed release more time is not failed by that failure', () => {
    const waiting = committed(after(kustomization({name: 'root'}), apply(OLD, [app()])), written({}, {}, 'failed'))
    waiting.see()
    expect(waiting.see(root, written({spec: FETCHED, generation: 3}, NEW_TIMEOUT, 'failed')).verdict).toBe('pending')
  })

  test('is waited for when a later one has been applied since', () => {
    const later = after(kustomization({name: 'root'}), apply(LATER, [app()]))
    const source = gitRepository({fetched: LATER, fetchedAt: NOW})
    expect(committed(source, later, written({spec: FETCHED})).see().verdict).toBe('pending')
  })

  test('is waited for when it came in the second of the last status', () =>
    expect(committed(written({spec: FETCHED, status: FETCHED})).see().verdict).toBe('pending'))

  test('is waited for when it changes one of extraConfigs', () => {
    const subject = written({}, {spec: {extraConfigs: [{name: 'values'}]}})
    expect(committed(subject, newValues).see().verdict).toBe('pending')
  })

  test('is still waited for when the old status comes back', () => {
    const waiting = committed(written({spec: FETCHED}))
    waiting.see()
    expect(waiting.see(written({spec: FETCHED, status: NOW})).verdict).toBe('pending')
  })
})

describe('a write that is not known to be awaited', () => {
  const forVersion = (object: Manifest) => new Waiting([object])

  test.each([
    ['to its spec, under a wait for the version', forVersion, {spec: NOW}, {}, 130_000],
    ['to its values, under a wait for the version', forVersion, {config: NOW}, {}, 130_000],
    ['by a chart, which relabels the App with each version', committed, {spec: NOW}, CHARTED, 10_000],
    ['by a chart, which relabels its values too', committed, {config: NOW}, CHARTED, 130_000]
  ])('%s, has a while to show, and then passes', (_title, waitFor, times, patch, ms) => {
    const waiting = waitFor(written(times, patch))
    waiting.cluster.now = NOW
    const seen = [waiting.see(), waiting.after(ms - 1000), waiting.after(1000)]
    expect(seen.map(({verdict}) => verdict)).toEqual(['pending', 'pending', 'rolled_out'])
  })

  test.each([
    ['just now', NOW, ['pending', 'unverified']],
    ['long ago', NOW - 60 * MINUTE, ['rolled_out', 'rolled_out']]
  ])('to a named App, %s', (_title, spec, verdicts) => {
    const waiting = new Waiting([written({spec})], naming(app()))
    expect([waiting.see().verdict, waiting.after(6 * MINUTE).verdict]).toEqual(verdicts)
  })
})

test("a release is chart-operator's, and ends when it is reported", () => {
  const object: any = trimObject(kind.resource, written({status: LONG_AGO + MINUTE}) as any)
  const {result} = clusterOf([]).pass(context => kind.judge(object, {type: 'spec', revision: undefined}, context))
  expect(result.release).toMatchObject({since: LONG_AGO, until: LONG_AGO + MINUTE, manager: 'chart-operator'})
})
