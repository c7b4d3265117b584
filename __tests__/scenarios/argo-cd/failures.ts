import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {expectStillWaiting} from '../../lab/scenario/patience.js'
import {saying} from '../cases/parts.js'
import {NO_RETRY, RECONCILING, type StagedTest} from './stage.js'

const NEXT = '1.3.0'

/** Bad releases, and good ones after them. */
export function testFailures(test: StagedTest): void {
  test('a PreSync hook that fails, which leaves every pod healthy', async stage => {
    await stage.installed(undefined, NO_RETRY)
    await stage.publish(WANTED, {failingHook: 'pre-upgrade'})
    const message = saying(`PreSync hook Job ${stage.names.name}-migrate`)
    await stage.expectEnding('rollout_failed', {state: 'failed', runningVersion: PREVIOUS, message}, RECONCILING)
  })

  test('a PostSync hook that fails, which leaves it Synced and Healthy', async stage => {
    const app = await stage.installed(undefined, NO_RETRY)
    await stage.publish(WANTED, {failingHook: 'post-upgrade'})
    const failed = {state: 'failed', message: saying(`PostSync hook Job ${stage.names.name}-migrate`)}
    await stage.expectEnding('rollout_failed', failed, RECONCILING)

    await app.until('Synced and Healthy', ({sync, health}) => sync.status === 'Synced' && health.status === 'Healthy')
    await stage.expectEnding('rollout_failed', failed)

    await app.sync({dryRun: true})
    await app.until('past the dry run', ({operationState: state}) => state.operation.sync.dryRun && state.finishedAt)
    await stage.expectEnding('rollout_failed', {message: saying('which a dry run has since hidden')}, RECONCILING)
  })

  test('a manifest that the API server refuses, after its retry', async stage => {
    const app = await stage.installed(undefined, {spec: {syncPolicy: {retry: {limit: 1, backoff: {duration: '10s'}}}}})
    await stage.publish(WANTED, {webReplicas: -1})
    const failed = {state: 'failed', message: saying('spec.replicas')}
    await stage.expectEnding('rollout_failed', failed, RECONCILING, run => run.untilLogged('has not given up'))
    expect((await app.status()).operationState).toMatchObject({phase: 'Failed', retryCount: 1})
  })

  test('a sync that succeeds while its pods crash', async stage => {
    await stage.installed()
    // The deadline leaves a busy machine time to start the pods and to see them crash.
    await stage.publish(WANTED, {webState: 'crash-loop', progressDeadlineSeconds: 20})
    const failed = {state: 'failed', runningVersion: WANTED, message: saying(/deadline/i)}
    const {result} = await stage.expectEnding('rollout_failed', failed, RECONCILING)
    expect(result.summary).toContain('CrashLoopBackOff')
  })

  test('the failed sync of the version before is not held against this one', async stage => {
    const app = await stage.installed(undefined, NO_RETRY)
    await stage.publish('1.1.5', {failingHook: 'pre-upgrade'})
    await app.refresh()
    await app.until('failed', ({operationState}) => operationState?.phase === 'Failed')
    await stage.publish(WANTED)
    await stage.expectFollowedTo(WANTED, {}, async run => {
      await expectStillWaiting(run, 'before Argo CD had looked')
      await app.refresh()
    })
  })

  test('the pods of the version before are past their deadline', async stage => {
    const app = await stage.installed()
    await stage.publish('1.1.5', {webState: 'crash-loop', progressDeadlineSeconds: 5})
    await app.refresh()
    await app.until('Degraded', ({health}) => health.status === 'Degraded')
    await stage.publish(WANTED)
    await stage.expectFollowedTo(WANTED, RECONCILING)
  })

  test('the failed sync of the next version is not held against this one', async stage => {
    await stage.publish(WANTED)
    const app = await (await stage.create(stage.helmSource(), NO_RETRY)).untilHealthy()
    await stage.publish(NEXT, {failingHook: 'pre-upgrade'})
    await app.refresh()
    await app.until('failed', ({operationState}) => operationState?.phase === 'Failed')
    await stage.expectEnding('rolled_out', {runningVersion: WANTED})
  })
}
