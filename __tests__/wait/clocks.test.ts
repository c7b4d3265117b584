import {describe, expect, test} from '@jest/globals'
import {pausedBy, rollout, updating} from '../fixtures/argo-rollouts.js'
import {manifest} from '../fixtures/common.js'
import {pod} from '../fixtures/pods.js'
import {deployment, replicaSet} from '../fixtures/workloads.js'
import {timestamp} from '../lab/manifest.js'
import {RECONCILE_ANNOTATION} from '../lab/scenario/scenario.js'
import {NAMES, Rig} from './rig.js'
import {elsewhere, waiting} from './situations.js'

const SKEWS = [0, 150_000, -150_000]

/** Without a probe, it has to stay up for ten seconds. */
function podUpSince(owner: ReturnType<typeof manifest>, time: number) {
  const made = pod(owner)
  const [container] = made.status.containerStatuses
  made.spec.containers = [{name: container.name}]
  container.state = {running: {startedAt: timestamp(time)}}
  return made
}

function expectAbout(actual: number, expected: number) {
  expect(actual).toBeGreaterThanOrEqual(expected - 1_000)
  expect(actual).toBeLessThanOrEqual(expected + 1_000)
}

describe.each(SKEWS)("with the runner's clock %d ms ahead", skew => {
  test('a container that has been up for four seconds is waited for six', async () => {
    const web = deployment({...NAMES, wanted: 1})
    const rig = new Rig([web, replicaSet(web)]).skew(skew)
    rig.apply([podUpSince(rig.api.store.find(replicaSet(web))!, rig.clock.now() - 4_000)])
    const {verdict, afterMs} = await rig.start({charts: '', version: '', workloads: 'Deployment/apps/web'}).end()
    expect(verdict).toBe('rolled_out')
    expectAbout(afterMs, 6_000)
  })

  test('the timeout is as long as ever', async () => {
    const {rig} = waiting()
    expect(await rig.skew(skew).start({timeout: '1m'}).end()).toMatchObject({verdict: 'timeout', afterMs: 60_000})
  })

  test("reconcile writes the cluster's time", async () => {
    const {rig, source} = waiting()
    await rig.skew(skew).start({reconcile: 'true'}).clock.advance(0)
    const asked = rig.api.store.find(source())?.metadata.annotations[RECONCILE_ANNOTATION]
    expectAbout(Date.parse(asked), rig.clock.now())
  })

  test("a pause's end is told on the clock that counts down to it", async () => {
    const steps = [{pause: {duration: '5m'}}]
    const rig = new Rig([rollout({...NAMES, steps}, updating(0), pausedBy('CanaryPauseStep'))]).skew(skew)
    await rig.start({charts: '', version: '', workloads: 'Rollout/apps/web'}).clock.advance(0)
    const [canary] = rig.told.at(-1)?.deployments[0].children ?? []
    const left = Date.parse(canary.progressive?.pause?.endsAt ?? '') - (rig.clock.now() + skew)
    expect(Math.abs(left - 300_000)).toBeLessThan(2_500)
  })
})

test.each(SKEWS)('a workload cluster whose clock is %d ms ahead measures its own ages', async aheadMs => {
  const {rig, web, inputs} = elsewhere()
  rig.far.aheadMs = aheadMs
  rig.apply(web.done, rig.far.api)
  rig.apply([podUpSince(rig.far.api.store.find(web.newSet)!, rig.clock.now() + aheadMs - 4_000)], rig.far.api)
  const {verdict, afterMs} = await rig.skew(0).start(inputs).end()
  expect(verdict).toBe('rolled_out')
  expectAbout(afterMs, 6_000)
})
