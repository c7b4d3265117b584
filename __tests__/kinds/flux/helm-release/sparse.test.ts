// Objects that lack optional fields get the answer that the rest supports.
import {expect, test} from '@jest/globals'
import {manifest, PREVIOUS, WANTED} from '../../../fixtures/common.js'
import {generatedHelmChart, helmRelease, helmRepository} from '../../../fixtures/flux.js'
import {stall} from '../../../fixtures/helm-controller.js'
import {after} from '../../../fixtures/story.js'
import {mergePatch} from '../../../lab/manifest.js'
import {clusterOf, doesNotFollow, fails, GREEN, greenBut, look, testCases, waits} from '../../outcome.js'
import {oci, ran, release, rolledBack} from './parts.js'

const entry = (chartVersion: string, status = 'deployed') => ({chartVersion, status})
const READY = {type: 'Ready', status: 'True'}
const STALLED = {type: 'Stalled', status: 'True'}
const notReady = (reason: string) => ({type: 'Ready', status: 'False', reason, message: 'it broke'})
const bare = (status: object, generation = 2) =>
  helmRelease({generation, template: {version: '>=1.0.0'}}, {status: {observedGeneration: 2, ...status}})
const healthy = {conditions: [READY], history: [entry(WANTED)]}
const undone = (failed: string, running: string) => ({
  conditions: [notReady('RollbackSucceeded'), STALLED],
  history: [entry(running), entry(failed, 'failed')]
})
const UNDATED = {status: {artifact: {lastUpdateTime: null}}}

// prettier-ignore
testCases([
  ['Ready and a history, with no source at all', [bare(healthy)], GREEN],
  ['the same at an unobserved generation', [bare(healthy, 3)], waits(/present spec/)],
  ['the same at the version before', [bare({...healthy, history: [entry(PREVIOUS)]})], waits(/does not exist/)],
  ['the same at the next major', [bare({...healthy, history: [entry('2.0.0')]})], doesNotFollow(/moved past/)],
  ['a history in the wrong order', [bare({...healthy, history: [{...entry(PREVIOUS, 'superseded'), version: 1}, {...entry(WANTED), version: 2}]})], GREEN],
  ['a generation on the condition alone', [bare({...healthy, observedGeneration: null, conditions: [{...READY, observedGeneration: 2}]})], GREEN],
  ['no generation in the status of its only spec', [bare({...healthy, observedGeneration: null}, 1)], GREEN],
  ['the same after an edit', [bare({...healthy, observedGeneration: null})], waits(/present spec/)],
  ['a history without conditions', [bare({history: [entry(WANTED)]})], waits(/Ready is missing/)],
  ['lastAppliedRevision in place of a history', [bare({conditions: [READY], lastAppliedRevision: WANTED})], GREEN],
  ['an attempt without a history', [bare({conditions: [READY], lastAttemptedRevision: WANTED})], waits(/installing/)],
  ['a source without a status', [oci(WANTED, {}, {status: null}), release(ran(WANTED))], GREEN],
  ['a source without a generation', [oci(WANTED, {}, {status: {observedGeneration: null}}), release(ran(WANTED))], GREEN],
  ['an older artifact of unknown age', [oci(PREVIOUS, {}, UNDATED), release(ran(WANTED))], GREEN],
  ['a release without a status', [oci(), helmRelease({}, {status: null})], waits(/is fetched/)],
  ['a release without a spec', [manifest('helm.toolkit.fluxcd.io/v2', 'HelmRelease', {})], {verdict: 'not_applicable', deployments: []}],
  ['a failure that only the history dates', [bare({conditions: [notReady('UpgradeFailed'), STALLED], history: [entry(WANTED, 'failed'), entry(PREVIOUS)]})], fails(/it broke/)],
  ['a first install that stalled before any generation was observed', [bare({observedGeneration: -1, lastAttemptedRevision: WANTED, conditions: [notReady('InstallFailed'), STALLED]}, 1)], fails(/it broke/)],
  ['a rollback that only the history dates', [bare(undone(WANTED, PREVIOUS))], fails(/rolled back to 1.1.0/)],
  ['the same under a later spec', [bare(undone(WANTED, PREVIOUS), 3)], {verdict: 'pending'}],
  ["another version's rollback", [bare(undone('1.3.0', WANTED))], greenBut(/attempt at 1.3.0 failed/)],
  ["another version's failure that left no entry", [bare({...healthy, conditions: [notReady('UpgradeFailed')], lastAttemptedRevision: '1.3.0', upgradeFailures: 1})], greenBut(/attempt at 1.3.0 failed/)]
])

/** Copies of the value, each without one of its fields. */
function thinned(value: any): any[] {
  if (typeof value !== 'object' || value === null) return []
  if (Array.isArray(value)) return value.flatMap((item, index) => thinned(item).map(less => value.with(index, less)))
  return Object.keys(value).flatMap(key => [
    mergePatch(value, {[key]: null}),
    ...thinned(value[key]).map(less => ({...value, [key]: less}))
  ])
}

test('no missing status field turns a rolled-back release green', () => {
  const failed = after(helmRelease({template: {}}), ran(PREVIOUS), rolledBack(), stall())
  const objects = [helmRepository(), generatedHelmChart(failed), failed]
  const verdicts = objects.flatMap((object, index) =>
    thinned(object.status).map(status => look(clusterOf(objects.with(index, {...object, status}))).verdict)
  )
  expect(verdicts).toContain('rollout_failed')
  expect(verdicts.filter(verdict => !['rollout_failed', 'pending'].includes(verdict))).toEqual([])
})
