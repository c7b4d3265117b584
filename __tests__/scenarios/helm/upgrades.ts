import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {awaitRetry, stall} from '../../fixtures/helm-controller.js'
import type {ActionRun} from '../../lab/action/runner.js'
import {FluxRelease} from '../../lab/real/flux-release.js'
import type {HelmLab} from '../../lab/real/helm-lab.js'
import {allReady, holdLastPod} from '../../lab/real/last-pod.js'
import {expectDecidedAfter, expectStillWaiting} from '../../lab/scenario/patience.js'
import {perform} from '../../lab/scenario/play.js'
import {freshNames} from '../../lab/scenario/scenario.js'
import {expectReported, showingLog, testRun} from '../../lab/scenario/verify.js'
import {expectDeployment, saying} from '../cases/parts.js'

const NEVER_READY = {webState: 'image-pull', waitSeconds: 5} as const

/** Installs and upgrades, good and bad. */
export function testUpgrades(lab: () => HelmLab): void {
  async function installed(options?: {retries: number}): Promise<FluxRelease> {
    const release = await FluxRelease.create(lab().backend, freshNames(), options)
    expect(await release.deploy(PREVIOUS)).toBe(true)
    return release
  }

  async function follow({names}: FluxRelease, direct: (run: ActionRun) => Promise<unknown>) {
    return perform({chart: names.name, kubeconfig: await lab().backend.kubeconfig()}, async ({run}) => {
      await run.untilLogged(`HelmRelease ${names.namespace}/${names.name}`)
      await direct(run)
    })
  }

  /** No new pod starts until the action has seen one of them waiting. */
  async function expectFollowedToSuccess(release: FluxRelease, options?: {waitSeconds: number}): Promise<void> {
    const letMostStart = lab().kubelet.hold(release.names.namespace)
    const lastPod = holdLastPod(lab(), release.names)
    let decidedAt = 0
    const played = await follow(release, async run => {
      const watch = async () => {
        await lastPod.untilSeen(run)
        letMostStart()
        decidedAt = await lastPod.startLast(run)
      }
      await Promise.all([release.deploy(WANTED, options), watch()])
    })
    await showingLog(played.result, () => {
      expectDecidedAfter(decidedAt, played.result)
      expectReported(played, 'rolled_out')
      expectDeployment(played.result, {runningVersion: WANTED, workloads: allReady(release.names)})
    })
  }

  testRun('a first install', async () => expectFollowedToSuccess(await FluxRelease.create(lab().backend, freshNames())))

  testRun('a good upgrade', async () => expectFollowedToSuccess(await installed()))

  testRun('a good upgrade that Helm does not wait for', async () =>
    expectFollowedToSuccess(await installed(), {waitSeconds: 0})
  )

  testRun('an upgrade whose pods never get ready, until Helm gives up', async () => {
    const release = await installed()
    const played = await follow(release, async run => {
      expect(await release.deploy(WANTED, NEVER_READY)).toBe(false)
      await run.untilLogged('ImagePullBackOff')
      await release.write(stall())
    })
    await showingLog(played.result, () => {
      expectReported(played, 'rollout_failed')
      expectDeployment(played.result, {state: 'failed', message: saying(/not ready|deadline exceeded|timed out/)})
      expect(played.result.summary).toContain('ImagePullBackOff')
    })
  })

  testRun('an upgrade that Helm calls a success while its pods crash', async () => {
    const release = await installed()
    // The deadline leaves a busy machine time to start the pods and to see them crash.
    const crashing = {webState: 'crash-loop', waitSeconds: 0, progressDeadlineSeconds: 20} as const
    const played = await follow(release, async () => expect(await release.deploy(WANTED, crashing)).toBe(true))
    await showingLog(played.result, () => {
      expectReported(played, 'rollout_failed')
      expectDeployment(played.result, {state: 'failed', runningVersion: WANTED, message: saying(/deadline/i)})
      expect(played.result.summary).toContain('CrashLoopBackOff')
    })
  })

  testRun('a rollback, which leaves every pod healthy', async () => {
    const release = await installed({retries: 1})
    const played = await follow(release, async run => {
      await release.deploy(WANTED, NEVER_READY)
      await run.untilLogged('ImagePullBackOff')
      await release.rollBack()
      await release.write(awaitRetry())
      await run.untilLogged(`rolled back to ${PREVIOUS}`)
      await expectStillWaiting(run, 'while a retry was left')
      await release.deploy(WANTED, NEVER_READY)
      await release.rollBack()
      await release.write(stall())
    })
    await showingLog(played.result, () => {
      expectReported(played, 'rollout_failed')
      expectDeployment(played.result, {state: 'failed', runningVersion: PREVIOUS})
      expect(played.result.summary).toContain('ImagePullBackOff')
    })
  })
}
