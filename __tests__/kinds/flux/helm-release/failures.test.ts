import {describe, expect, test} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../../fixtures/common.js'
import {digestOf, helmChart, helmRelease, helmRepository} from '../../../fixtures/flux.js'
import * as flux from '../../../fixtures/helm-controller.js'
import {statusUpdate, type Setting} from '../../../fixtures/helm-release-status.js'
import {after, ago, editSpec, inTurn, type Move} from '../../../fixtures/story.js'
import {deployment, replicaSet} from '../../../fixtures/workloads.js'
import {clusterOf, doesNotFollow, fails, GREEN, greenBut, look, testCases, waits} from '../../outcome.js'
import {failing, oci, patch, ran, release, retries, rolledBack, torn, unverified, upgraded} from './parts.js'

const {attempt, awaitRetry, deploy, endRun, failPrerequisite, finishTests, helmSucceeds, stall} = flux
const FAST = {failFast: true}
const sets = (conditions: Record<string, Setting | null>, fields = {}) => statusUpdate(() => ({conditions, fields}))
const times = (count: number, ...moves: Move[]) => inTurn(...Array<Move>(count).fill(inTurn(...moves)))
const longAgo = (...moves: Move[]) => ago(180_000, ...moves)
const unstored = (version = WANTED) => inTurn(attempt(version), flux.failBeforeStorage('no image'))
const stalledBy = (reason: string) => sets({Stalled: [true, reason, 'no'], Ready: [false, reason, 'no']})
const FOR_EVER = {upgrade: {strategy: {name: 'RetryOnFailure'}}}
const badRollback: Setting = [false, 'RollbackFailed', 'Helm rollback with chart web@1.1.0 failed']
const rollbackFails = (failures: number) => sets({Remediated: badRollback, Ready: badRollback}, {failures})
const dependency = failPrerequisite('DependencyNotReady', "dependency 'apps/db' is not ready")

// prettier-ignore
describe("the version's own failure", () => testCases([
  ['stalled', [oci(), upgraded({}, failing(), stall())], fails(/^1.2.0 failed: UpgradeFailed.*hook failed/, /--reset/)],
  ['stalled after a rollback', [oci(), upgraded(retries(1), times(2, rolledBack()), stall())], {...fails(/rolled back to 1.1.0.*hook failed/), runningVersion: PREVIOUS}],
  ['stalled after an uninstall', [oci(), release(failing(), flux.uninstall(), stall())], {...fails(/uninstalled.*InstallFailed/), runningVersion: ''}],
  ['of new values, rolled back to the same version', [oci(), release(ran(WANTED), editSpec({values: {a: 1}}), rolledBack(), stall())], fails(/1.2.0 failed/)],
  ['of new values, before the history shows it', [oci(), release(ran(WANTED), editSpec({values: {a: 1}}), attempt(WANTED), torn(flux.fail()))], waits(/1.2.0 failed/)],
  ['with retries left', [oci(), upgraded(retries(3), longAgo(times(3, rolledBack(), awaitRetry())))], waits(/rolled back to 1.1.0; Flux has not given up/)],
  ['with retries left, under fail-fast', [oci(), upgraded(retries(3), failing())], fails(/hook failed/), FAST],
  ['with retries left, at the deadline', [oci(), upgraded(retries(3), rolledBack(), attempt(WANTED))], fails(/trying again/), {timeIsUp: true}],
  ['overtaken by a new spec', [oci(), upgraded({}, failing(), stall(), editSpec({values: {a: 1}}))], waits(/is fetched/), FAST],
  ['overtaken by an attempt with a new spec', [oci(), upgraded({}, failing(), stall(), editSpec({values: {a: 1}}), attempt(WANTED))], waits(/upgrading/), FAST],
  ['a cross-namespace ban', [oci(PREVIOUS), upgraded({}, stalledBy('AccessDenied'))], fails(/AccessDenied/)],
  ['bad CEL', [oci(), upgraded({}, stalledBy('InvalidCELExpression'))], fails(/InvalidCELExpression/)]
]))

// prettier-ignore
describe('retries without end', () => testCases([
  ['before Helm stores a revision', [oci(), upgraded({}, longAgo(times(3, unstored())))], fails(/3 failures in a row.*no image/)],
  ['not yet for two minutes', [oci(), upgraded({}, times(5, unstored()))], waits(/no image/)],
  ['not yet three times', [oci(), upgraded({}, longAgo(times(2, unstored())))], waits(/no image/)],
  ['retries: -1', [oci(), upgraded(retries(-1), longAgo(times(3, rolledBack())))], fails(/for ever/)],
  ['RetryOnFailure', [oci(), upgraded(FOR_EVER, longAgo(times(3, failing())))], fails(/for ever/)],
  ['not while an attempt may still succeed', [oci(), upgraded(FOR_EVER, longAgo(times(3, failing())), attempt(WANTED))], waits(/trying again/)],
  ['a rollback that loops', [oci(), upgraded(retries(3), longAgo(failing(), rollbackFails(3)))], fails(/so did the rollback/)],
  ['not for early hiccups, once attempts use up retries', [oci(), upgraded(retries(3), longAgo(times(2, unstored()), rolledBack()))], waits(/not given up/)]
]))

describe('no retry left, and no Stalled', () => {
  const verdicts = (...stages: Move[]) => {
    const cluster = clusterOf([oci(), upgraded({})])
    return stages.flatMap(move => {
      cluster.objects[1] = after(cluster.objects[1], move)
      const first = look(cluster).verdict
      cluster.now += 2_000
      return [first, look(cluster).verdict]
    })
  }

  test('fails at once on Flux 2.2', () => {
    const old = after(helmRelease({flux: '2.2', template: {}}), ran(PREVIOUS), failing())
    expect(look(clusterOf([helmRepository(), old]))).toMatchObject(fails(/hook failed/))
  })

  test('fails on a later Flux once no retry is announced', () => {
    expect(verdicts(failing())).toEqual(['pending', 'rollout_failed'])
  })

  test('fails when only the history counts the failure', () => {
    const uncounted = patch({status: {failures: null, upgradeFailures: null}})
    expect(verdicts(inTurn(failing(), uncounted))).toEqual(['pending', 'rollout_failed'])
  })

  test('remembers that a controller flag retries for ever', () => {
    const announced = inTurn(failing(), awaitRetry('retrying after 5m0s'))
    expect(verdicts(announced, flux.beginRun())).toEqual(['pending', 'pending', 'pending', 'pending'])
  })

  test('waits for the install that follows an uninstall', () => {
    const uninstalls = patch({spec: retries(0, {strategy: 'uninstall', remediateLastFailure: true})})
    expect(new Set(verdicts(inTurn(uninstalls, failing()), flux.uninstall()))).toEqual(new Set(['pending']))
  })
})

const overWanted = (spec: object, ...moves: Move[]) => upgraded(spec, ran(WANTED), ...moves)
const stuck = deployment({of: release(), version: '1.3.0', available: 0, deadlineExceededFor: '1.3.0'})
const UNINSTALLS = retries(1, {strategy: 'uninstall'})
const marksOnlyNewest: Move = object => {
  const [newest, ...older] = object.status.history
  return patch({status: {history: [{...newest, status: 'uninstalled'}, ...older]}})(after(object, flux.uninstall()), {
    now: 0
  })
}
// The source is back at what is deployed, so Flux has nothing to do and keeps its conditions.
const inSyncAgain: Move = object => {
  const {lastAttemptedRevision, lastAttemptedRevisionDigest} = release(ran(WANTED)).status
  const fields = {lastAttemptedRevision, lastAttemptedRevisionDigest, failures: null, upgradeFailures: null}
  return sets({Stalled: null, Reconciling: null}, fields)(object, {now: 0})
}
const CONTRADICTION = /runs 1.2.0 but is not Ready, because its attempt at \d.\d.0 failed/

// prettier-ignore
describe("another version's failure", () => testCases([
  ['an earlier one, stalled', [oci(), upgraded({}, failing('1.1.9'), stall())], waits(/1.2.0 is fetched/), FAST],
  ['an earlier one, beside the attempt', [oci(), upgraded({}, rolledBack('1.1.9'), stall(), attempt(WANTED))], waits(/upgrading to 1.2.0/), FAST],
  ['a newer one that the range skipped to', [oci('1.3.0'), upgraded({}, failing('1.3.0'), stall())], waits(/moved past 1.2.0, and 1.3.0 failed/), FAST],
  ['a newer one, rolled back to the version', [oci('2.0.0'), overWanted({}, rolledBack('2.0.0'), stall())], greenBut(CONTRADICTION)],
  ['a pinned one, rolled back to the version', [oci('1.3.0', {ref: {tag: '1.3.0'}}), overWanted({}, rolledBack('1.3.0'), stall())], greenBut(CONTRADICTION)],
  ['rolled back, with the pin moved on again', [oci(PREVIOUS, {ref: {tag: PREVIOUS}}), overWanted({}, rolledBack('1.3.0'), stall())], doesNotFollow(/pinned/)],
  ['one that stored no revision', [oci('2.0.0'), overWanted({}, unstored('2.0.0'))], greenBut(CONTRADICTION)],
  ['left in the conditions after a rollback', [oci(), overWanted({}, rolledBack('1.3.0'), inSyncAgain)], greenBut(CONTRADICTION), FAST],
  ['left in the conditions after a template error', [oci(), overWanted({}, unstored('1.3.0'), inSyncAgain)], greenBut(CONTRADICTION), FAST],
  ['under a spec that has changed since', [oci('1.3.0'), overWanted({}, rolledBack('1.3.0'), editSpec({values: {a: 1}}))], waits(/present spec/)],
  ['without a rollback, of a version that would count', [oci('1.3.0'), overWanted({}, failing('1.3.0'), stall())], unverified(/may have changed some objects.*pin 1.2.0/)],
  ['without a rollback, under strict', [oci('1.3.0'), overWanted({}, failing('1.3.0'), stall())], {verdict: 'unverified'}, {strict: true}],
  ['without a rollback, with its workload stuck', [oci('1.3.0'), overWanted({}, failing('1.3.0'), stall()), stuck, replicaSet(stuck)], {verdict: 'pending'}],
  ['without a rollback, of a version that would not count', [oci('2.0.0'), overWanted({}, failing('2.0.0'), stall())], doesNotFollow(/moved past/)],
  ['the same, before the history shows it', [oci('2.0.0'), overWanted({}, attempt('2.0.0'), torn(flux.fail()))], doesNotFollow(/moved past/)],
  ['without a rollback, with the pin moved back', [oci(WANTED, {ref: {tag: WANTED}}), overWanted({}, failing('1.3.0'), stall())], waits(/is fetched/)],
  ['over a version whose own tests had failed', [oci('1.3.0'), upgraded({test: {enable: true}}, attempt(WANTED), helmSucceeds(), finishTests(false), stall(), unstored('1.3.0'))], fails(/1.2.0 failed its Helm tests/)],
  ['about to be uninstalled', [oci('1.3.0'), overWanted(UNINSTALLS, failing('1.3.0'))], waits(/1.3.0 failed/)],
  ['uninstalled, with the version still in the history', [oci('1.3.0'), overWanted(UNINSTALLS, failing('1.3.0'), marksOnlyNewest)], {...waits(/uninstalled/), runningVersion: ''}]
]))

// Values behind `valuesFrom` change with no new generation, so only the history tells the two attempts apart.
const mended = (...moves: Move[]) => release(ran(WANTED), failing(), stall(), attempt(WANTED), ...moves)

// prettier-ignore
describe('values that failed, and were mended outside the spec', () => testCases([
  ["Ready, while the history and the inventory are still the failed attempt's", [oci(), mended(torn(helmSucceeds()))], waits(/not finished/)],
  ['Ready, once they have caught up', [oci(), mended(flux.succeed())], GREEN]
]))

const tested = (spec: object, ...moves: Move[]) =>
  after(helmRelease({}, {spec}), attempt(WANTED), helmSucceeds(), ...moves)
const TESTS = {test: {enable: true}}
const IGNORED = {test: {enable: true, ignoreFailures: true}}
const HALF_IGNORED = {...IGNORED, install: {remediation: {ignoreTestFailures: false}}}
const observed = patch({status: {observedGeneration: 1}})
const ignoredFailure = inTurn(finishTests(false), patch({status: {failures: 1}}), endRun())

// prettier-ignore
describe('Helm tests', () => testCases([
  ['awaited', [oci(), tested(TESTS)], waits(/^runs 1.2.0, but Ready is Unknown \(AwaitingTests/)],
  ['failed', [oci(), tested(TESTS, finishTests(false), stall())], fails(/smoke-test/)],
  ['failed, with retries left', [oci(), tested({...TESTS, install: {remediation: {retries: 1}}}, finishTests(false))], waits(/smoke-test/)],
  ['failed, with only the remediation switched off', [oci(), tested(TESTS, finishTests(false), endRun())], fails(/smoke-test/)],
  ['failed and ignored', [oci(), tested(IGNORED, ignoredFailure)], greenBut(/ignore its failed Helm tests/), FAST],
  ['failed and ignored, before a dependency falters', [oci(), tested(IGNORED, ignoredFailure, dependency)], waits(/DependencyNotReady/), FAST],
  ['ignored by Ready alone, and awaited', [oci(), tested(HALF_IGNORED, observed)], waits(/tests have not finished/)],
  ['ignored by Ready alone, and failed', [oci(), tested(HALF_IGNORED, observed, finishTests(false))], waits(/smoke-test/)],
  ['ignored by Ready alone, and stalled', [oci(), tested(HALF_IGNORED, finishTests(false), stall())], fails(/smoke-test/)]
]))

// prettier-ignore
describe('what is no failed attempt', () => testCases([
  ['a dependency', [oci(), upgraded({}, dependency)], waits(/1.2.0 is fetched, but.*apps\/db/, /dependsOn/), FAST],
  ['a dependency at the deadline', [oci(), upgraded({}, dependency)], {verdict: 'timeout'}, {timeIsUp: true}],
  ['missing values of a release that runs the version', [oci(), release(ran(WANTED), failPrerequisite('ValuesError', 'no Secret'))], waits(/runs 1.2.0, but is not Ready: ValuesError/, /valuesFrom/), FAST],
  ['a controller restarted in mid-action', [oci(), upgraded({}, attempt(WANTED), failPrerequisite('PendingRelease', 'unlocked'))], waits(/cannot deploy 1.2.0 yet: PendingRelease/), FAST],
  ['drift that is only reported', [oci(), release(deploy(WANTED), sets({Drifted: [true, 'DriftDetected', '']}))], GREEN],
  ['counters left after a retry succeeded', [oci(), upgraded(retries(1), rolledBack(), deploy(WANTED))], GREEN, FAST]
]))

const cancelled = (spec: object, ...moves: Move[]) => upgraded(spec, attempt(WANTED), ...moves)
const renamed = sets({Ready: [false, 'HealthCheckCanceled', 'New reconciliation triggered']})

// prettier-ignore
describe('an attempt that was cancelled', () => testCases([
  ['is no failure', [oci(), cancelled({}, flux.cancel(), awaitRetry())], waits(/attempt at 1.2.0 was cancelled/), FAST],
  ['before Ready says so', [oci(), cancelled({}, flux.fail('context canceled'))], waits(/cancelled/), FAST],
  ['whatever Helm made of it', [oci(), cancelled({}, flux.fail('interrupted'), renamed)], waits(/cancelled/), FAST],
  ['with no retry left', [oci(), cancelled({}, flux.cancel(), stall())], waits(/makes no other/, /--reset/), FAST],
  ['once rolled back', [oci(), cancelled(retries(1), flux.cancel(), flux.rollBack())], waits(/cancelled/), FAST],
  ['beside the next', [oci(), cancelled({}, flux.cancel(), attempt(WANTED))], waits(/upgrading to 1.2.0/), FAST],
  ['and then succeeds', [oci(), cancelled({}, flux.cancel(), deploy(WANTED))], GREEN, FAST],
  ['is no success either, at the version that runs', [oci(), overWanted({}, attempt(WANTED), flux.cancel())], waits(/cancelled/)],
  ['does not hide a failure that a new run only followed', [oci(), cancelled({}, flux.fail('hook failed'), renamed, stall())], fails(/hook failed/)]
]))

describe('RetryOnFailure with a Helm test that fails', () => {
  const spec = {...FOR_EVER, ...TESTS}
  const round = inTurn(attempt(WANTED), helmSucceeds(), finishTests(false), awaitRetry('retrying after 1m0s'))
  // Flux keeps the last five revisions, where the fixture keeps those back to the last good one.
  const keeping =
    (move: Move): Move =>
    (object, circumstances) => {
      const next = move(object, circumstances).at(-1)!
      return patch({status: {history: [next.status.history[0], ...object.status.history]}})(next, circumstances)
    }
  const rounds = (...msAgo: number[]) => upgraded(spec, ...msAgo.map(ms => ago(ms, keeping(round))))

  // prettier-ignore
  testCases([
    ['ends once the history shows three rounds', [oci(), rounds(300_000, 150_000, 0)], fails(/3 failures in a row.*smoke-test/)],
    ['not after two', [oci(), rounds(600_000, 300_000)], waits(/smoke-test/)],
    ['not within two minutes', [oci(), rounds(60_000, 30_000, 0)], waits(/smoke-test/)],
    ['not for rounds with other values', [oci(), after(rounds(600_000, 300_000), attempt(WANTED), patch({status: {lastAttemptedConfigDigest: 'new'}}), keeping(inTurn(helmSucceeds(), finishTests(false), awaitRetry())))], waits(/smoke-test/)]
  ])

  test('ends by the rounds that were seen, though each clears the counters', () => {
    const cluster = clusterOf([oci(), upgraded(spec)])
    const verdicts = [1, 2, 3].flatMap(() =>
      [inTurn(attempt(WANTED), helmSucceeds()), inTurn(finishTests(false), awaitRetry())].map(move => {
        cluster.now += 35_000
        const next = move(cluster.objects[1], {now: cluster.now}).at(-1)!
        cluster.objects[1] = {...next, status: {...next.status, history: next.status.history.slice(0, 1)}}
        return look(cluster).verdict
      })
    )
    expect(verdicts).toEqual([...Array<string>(5).fill('pending'), 'rollout_failed'])
  })
})

const stamped =
  (type: string, observedGeneration: number): Move =>
  object => {
    const conditions = object.status.conditions.map((each: any) =>
      each.type === type ? {...each, observedGeneration} : each
    )
    return patch({status: {conditions}})(object, {now: 0})
  }
const edited = editSpec({values: {a: 1}})

// prettier-ignore
describe('a Ready release whose status is only partly of the present spec', () => testCases([
  ['Ready is of a version that the history lacks', [helmRepository(), helmChart(), after(helmRelease({source: helmChart()}), ran(WANTED), attempt('2.0.0'), torn(helmSucceeds()))], waits(/1.2.0 is fetched/)],
  ['Ready is of the spec before', [oci(), overWanted({}, edited, patch({status: {observedGeneration: 2, lastAttemptedGeneration: 2}}))], waits(/present spec/)],
  ['the run has not ended', [oci(), overWanted({}, edited, stamped('Ready', 2), patch({status: {lastAttemptedGeneration: 2}}))], waits(/present spec/)],
  ['another version has been loaded, and the source does not tell', [oci('latest', {ref: {tag: 'latest'}}), overWanted({}, patch({status: {lastAttemptedRevision: '2.0.0', lastAttemptedRevisionDigest: digestOf('latest')}}))], doesNotFollow(/moved past/)]
]))
