import {expect, test} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {stall} from '../../fixtures/helm-controller.js'
import {FluxRelease, type HelmOptions} from '../../lab/real/flux-release.js'
import type {HelmLab} from '../../lab/real/helm-lab.js'
import {perform} from '../../lab/scenario/play.js'
import {freshNames} from '../../lab/scenario/scenario.js'
import {expectReported, expectSaidEverywhere, SCENARIO_TIMEOUT_MS, showingLog} from '../../lab/scenario/verify.js'
import {expectDeployment, saying} from '../cases/parts.js'

interface Failure {
  helm: HelmOptions
  /** Returns what undoes it, so that the rollback can succeed. */
  obstruct?(namespace: string): Promise<() => Promise<void>>
  reason: string
  /** The first is awaited in the log before the rollback. */
  says: string[]
}

/** The cause of a failure outlasts a real rollback. */
export function testDiagnoses(lab: () => HelmLab): void {
  async function forbidPods(namespace: string) {
    const {api} = lab().backend.plane
    const hard = {pods: '0'}
    const quota = {apiVersion: 'v1', kind: 'ResourceQuota', metadata: {name: 'team', namespace}, spec: {hard}}
    // Admission goes by the status, which the quota controller would write.
    await api.put({...quota, status: {hard, used: hard}})
    return () => api.delete(quota)
  }

  async function expectExplained({helm, obstruct, reason, says}: Failure): Promise<void> {
    const release = await FluxRelease.create(lab().backend, freshNames(), {retries: 1})
    const {name, namespace} = release.names
    expect(await release.deploy(PREVIOUS)).toBe(true)
    const undo = await obstruct?.(namespace)
    const played = await perform({chart: name, kubeconfig: await lab().backend.kubeconfig()}, async ({run}) => {
      await run.untilLogged(`HelmRelease ${namespace}/${name}`)
      expect(await release.deploy(WANTED, helm)).toBe(false)
      await run.untilLogged(says[0])
      await undo?.()
      await release.rollBack()
      await release.write(stall())
    })
    await showingLog(played.result, () => {
      expectReported(played, 'rollout_failed')
      expectSaidEverywhere(played, [reason, ...says])
      const problems = expect.arrayContaining([expect.objectContaining({reason})])
      expectDeployment(played.result, {message: saying(`rolled back to ${PREVIOUS}`), workloads: [], problems})
    })
  }

  test.concurrent.each<[string, Failure]>([
    [
      'a ResourceQuota refuses the new pods',
      {
        helm: {waitSeconds: 5},
        obstruct: forbidPods,
        reason: 'FailedCreate',
        says: ['a pod is forbidden: exceeded quota']
      }
    ],
    [
      'a hook Job fails',
      {
        helm: {failingHook: 'pre-upgrade'},
        reason: 'HookFailed',
        says: ['container migrate exited with code 1', 'BackoffLimitExceeded']
      }
    ],
    [
      'the new pods crash',
      {
        helm: {webState: 'crash-loop', waitSeconds: 5},
        reason: 'CrashLoopBackOff',
        says: ['container main exited with code 1']
      }
    ]
  ])('%s', (_title, failure) => expectExplained(failure), SCENARIO_TIMEOUT_MS)
}
