import {describe, expect, test} from '@jest/globals'
import {Unavailable} from '../../../../src/judge/api/index.js'
import {COMMIT} from '../../../fixtures/commits.js'
import {PREVIOUS, WANTED} from '../../../fixtures/common.js'
import {generatedHelmChart, helmChart, helmRelease, helmRepository} from '../../../fixtures/flux.js'
import * as flux from '../../../fixtures/helm-controller.js'
import {gitRepository} from '../../../fixtures/kustomization.js'
import {warning} from '../../../fixtures/pods.js'
import {after, ago, editSpec, inTurn, type Move} from '../../../fixtures/story.js'
import {waitingForCommit} from '../../../judge/revision.js'
import {MINUTE, Waiting} from '../../../judge/waiting.js'
import {timestamp} from '../../../lab/manifest.js'
import {clusterOf, doesNotFollow, fails, isSuspended, look, testCases, waits} from '../../outcome.js'
import {failing, oci, patch, ran, retries, rolledBack, torn, upgraded} from './parts.js'

const {attempt, awaitRetry, cancel, deploy, finishTests, helmSucceeds, stall} = flux
const FIX = '1.2.1'
const suspend = editSpec({suspend: true})
const pinnedBack = oci(PREVIOUS, {ref: {tag: PREVIOUS}})
const AS_PART_OF_FIX = {verdict: 'rolled_out', reason: expect.stringContaining(FIX)}
const failedTests = inTurn(attempt(WANTED), helmSucceeds(), finishTests(false))
const passedTests = (version: string) => inTurn(attempt(version), helmSucceeds(), finishTests(true), flux.endRun())
const ofChart =
  (chart: string, move: Move): Move =>
  (object, circumstances) =>
    move(object, {...circumstances, chart})

// prettier-ignore
describe('a version that failed before the wait began', () => testCases([
  ['and was suspended', [oci(), upgraded({}, failing(), stall(), suspend)], fails(/1.2.0 failed \(UpgradeFailed: hook failed\).*suspended/)],
  ['and was suspended at its pin', [oci(WANTED, {ref: {tag: WANTED}}), upgraded({}, failing(), stall(), suspend)], fails(/suspended/)],
  ['without a revision, and was suspended', [oci(), upgraded({}, attempt(WANTED), flux.failBeforeStorage('no image'), suspend)], fails(/no image/)],
  ['and was pinned back', [pinnedBack, upgraded({}, failing(), stall(), deploy(PREVIOUS))], fails(/revision 2 is marked failed.*pinned/)],
  ['and a later one is fetched', [oci(FIX), upgraded({}, failing(), stall())], fails(/moved on to 1.2.1/)],
  ['and a later one is under way', [oci(FIX), upgraded({}, failing(), stall(), attempt(FIX))], fails(/hook failed.*moved on to 1.2.1/)],
  ['and a later one runs', [oci(FIX), upgraded({}, failing(), stall(), deploy(FIX))], fails(/moved on to 1.2.1/)],
  ['in its tests, and a later one runs', [oci(FIX), upgraded({test: {enable: true}}, failedTests, stall(), passedTests(FIX))], fails(/tests of Helm revision 2/)],
  ['in tests that are ignored', [oci(FIX), upgraded({test: {enable: true, ignoreFailures: true}}, failedTests, passedTests(FIX))], AS_PART_OF_FIX],
  ['but succeeded when retried', [oci(FIX), upgraded(retries(1), rolledBack(), deploy(WANTED), deploy(FIX))], AS_PART_OF_FIX],
  ['but is being retried', [oci(FIX), upgraded(retries(1), rolledBack(), attempt(WANTED))], waits(/present run/)],
  ['but was suspended in the middle of a retry', [oci(WANTED, {ref: {tag: WANTED}}), upgraded(retries(1), rolledBack(), attempt(WANTED), suspend)], waits(/suspended/)],
  ['but has just succeeded, which the history lacks', [oci(FIX), upgraded({}, failing(), attempt(WANTED), torn(helmSucceeds()))], waits(/1.2.1 is fetched/)],
  ["is not another version's failure", [pinnedBack, upgraded({}, failing('1.1.9'), stall(), deploy(PREVIOUS))], doesNotFollow(/pinned/)],
  ["is not another chart's", [oci(FIX), upgraded({}, ofChart('api', failing()), deploy(FIX))], AS_PART_OF_FIX],
  ['is not that of a copy that never tried it', [oci(), upgraded({}, failing('1.1.9'), stall(), suspend)], isSuspended(/suspended/)]
]))

test('a failure of another build is not held against the wanted one', () => {
  const [repository, chart] = [helmRepository(), helmChart({fetched: '1.2.0+41'})]
  const release = after(helmRelease({source: chart}), ran(PREVIOUS), failing('1.2.0+41'), stall(), suspend)
  const verdictFor = (version: string) => look(clusterOf([repository, chart, release]), {version}).verdict
  expect([WANTED, '1.2.0+41', '1.2.0+42'].map(verdictFor)).toEqual([
    'rollout_failed',
    'rollout_failed',
    'not_applicable'
  ])
})

test('a failure that a later version has overtaken needs no word from GitHub', () => {
  const cluster = clusterOf([oci(FIX), upgraded({}, failing(), stall(), deploy(FIX))])
  cluster.facts.laterLacks = () => {
    throw new Unavailable('loading', 'GitHub has not answered')
  }
  expect(look(cluster)).toMatchObject(fails(/moved on/))
})

test('a retry that may yet succeed is awaited, though the source has gone on', () => {
  const failed = upgraded(retries(1), rolledBack(), awaitRetry())
  const waiting = new Waiting([oci(), failed])
  waiting.see()
  expect(waiting.see(after(failed, attempt(WANTED)), oci(FIX)).verdict).toBe('pending')
})

describe('an attempt that a later version cancelled', () => {
  const cancelled = upgraded({}, ago(5 * MINUTE, attempt(WANTED), cancel()))
  const overtaken = after(cancelled, ago(3 * MINUTE, deploy(FIX)))
  const event = (msAgo: number, subject = overtaken, reason = 'HealthCheckCanceled') =>
    warning(subject, reason, 'Health checks canceled', Date.now() - msAgo)

  // prettier-ignore
  testCases([
    ['is told by the conditions', [oci(FIX), after(cancelled, attempt(FIX))], waits(/upgrading to 1.2.1/), {failFast: true}],
    ['is told by its event', [oci(FIX), overtaken, event(4 * MINUTE)], AS_PART_OF_FIX],
    ['is told by the first of a series', [oci(FIX), overtaken, {...event(0), firstTimestamp: timestamp(Date.now() - 4 * MINUTE)}], AS_PART_OF_FIX],
    ['not by that of an earlier attempt', [oci(FIX), overtaken, event(6 * MINUTE)], fails(/marked failed/)],
    ['not by another event', [oci(FIX), overtaken, event(4 * MINUTE, overtaken, 'UpgradeFailed')], fails(/marked failed/)],
    ['not by that of a later one', [oci(FIX), overtaken, event(MINUTE)], fails(/marked failed/)],
    ["not by another release's", [oci(FIX), overtaken, event(4 * MINUTE, helmRelease({name: 'db'}))], fails(/marked failed/)],
    ["not by a Kustomization's", [oci(FIX), overtaken, event(4 * MINUTE, {...overtaken, kind: 'Kustomization'})], fails(/marked failed/)]
  ])

  test('is remembered', () => {
    const waiting = new Waiting([oci(FIX), cancelled])
    expect(waiting.see().verdict).toBe('pending')
    expect(waiting.see(overtaken)).toMatchObject(AS_PART_OF_FIX)
  })

  test('does not excuse the failure before it, while the history lags', () => {
    const failed = upgraded({}, failing(), stall())
    const waiting = new Waiting([oci(FIX), after(failed, attempt(FIX), torn(cancel()))])
    expect(waiting.see().verdict).toBe('rollout_failed')
  })

  test('counts as failed where events may not be read', () => {
    expect(new Waiting([oci(FIX), overtaken]).cannotRead('forbidden', 'Event').see().verdict).toBe('rollout_failed')
  })
})

describe("a chart in the commit's repository that failed, and was suspended", () => {
  const verdictAfter = (msAgo: number) => {
    const repository = after(
      gitRepository(),
      patch({status: {artifact: {lastUpdateTime: timestamp(Date.now() - 5 * MINUTE)}}})
    )
    const release = after(
      helmRelease({template: {chart: './web', repository}}),
      ran(PREVIOUS),
      ago(msAgo, failing(), stall()),
      suspend
    )
    const chart = generatedHelmChart(
      release,
      {},
      {status: {observedChartName: '', observedSourceArtifactRevision: `main@sha1:${COMMIT}`}}
    )
    return waitingForCommit([repository, chart, release]).see().verdict
  }

  test('fails the commit that had come before', () => expect(verdictAfter(MINUTE)).toBe('rollout_failed'))
  test('does not fail one that came after', () => expect(verdictAfter(20 * MINUTE)).toBe('not_applicable'))
})
