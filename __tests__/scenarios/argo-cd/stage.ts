// What the tests with real Argo CD have in common.
import type {Verdict} from '../../../src/model/verdict.js'
import {PREVIOUS} from '../../fixtures/common.js'
import type {ActionRun} from '../../lab/action/runner.js'
import {ArgoApplication} from '../../lab/real/argo-application.js'
import type {ArgoLab} from '../../lab/real/argo-lab.js'
import type {ChartValues} from '../../lab/real/chart.js'
import {allReady, holdLastPod} from '../../lab/real/last-pod.js'
import {expectDecidedAfter} from '../../lab/scenario/patience.js'
import {perform, type Played, type Staging} from '../../lab/scenario/play.js'
import {freshNames, type Script} from '../../lab/scenario/scenario.js'
import {expectEnding, expectReported, showingLog, testRun} from '../../lab/scenario/verify.js'
import {expectDeployment} from '../cases/parts.js'

export type Wait = Staging & Pick<Script, 'inputs' | 'onGitHub' | 'role'>
type Direction = (run: ActionRun) => Promise<unknown>

export const RECONCILING: Wait = {inputs: {reconcile: 'true'}}
export const NO_RETRY = {spec: {syncPolicy: {retry: {limit: 0}}}}

/** One test's corner of the lab. */
export class Stage {
  readonly names = freshNames()

  constructor(readonly lab: ArgoLab) {}

  helmSource(targetRevision = '1.x') {
    return {repoURL: this.lab.charts.urlOf(this.names.name), chart: this.names.name, targetRevision}
  }

  publish(version: string, values?: ChartValues): Promise<string> {
    return this.lab.charts.publish(this.names, version, values)
  }

  create(source: object | object[], patch?: object): Promise<ArgoApplication> {
    return ArgoApplication.create(this.lab, this.names, source, patch)
  }

  /** An Application that runs the version before. */
  async installed(source: object | object[] = this.helmSource(), patch?: object): Promise<ArgoApplication> {
    await this.publish(PREVIOUS)
    return (await this.create(source, patch)).untilHealthy()
  }

  /** Runs the action, and directs the cluster once the Application is in its log. */
  async expectEnding(verdict: Verdict, deployment: object, wait: Wait = {}, direct?: Direction): Promise<Played> {
    const {name, namespace} = this.names
    const kubeconfig = await this.lab.backend.kubeconfig(wait.role)
    const played = await perform({chart: name, kubeconfig, ...wait}, async ({run}) => {
      await run.untilLogged(`Application ${namespace}/${name}`)
      await direct?.(run)
    })
    await showingLog(played.result, () => {
      // A commit of the lab's Git server belongs to no pull request.
      if (wait.inputs?.revision) expectEnding(played.result, verdict)
      else expectReported(played, verdict)
      expectDeployment(played.result, {kind: 'Application', ...deployment})
    })
    return played
  }

  /** One new pod is held back until all else has rolled out, and the action has to wait for it. */
  async expectFollowedTo(runningVersion: string, wait: Wait, begin?: Direction): Promise<Played> {
    const lastPod = holdLastPod(this.lab, this.names)
    let decidedAt = 0
    const expected = {runningVersion, workloads: allReady(this.names)}
    const played = await this.expectEnding('rolled_out', expected, wait, async run => {
      await begin?.(run)
      await lastPod.untilSeen(run)
      decidedAt = await lastPod.startLast(run)
    })
    expectDecidedAfter(decidedAt, played.result)
    return played
  }
}

export type StagedTest = (title: string, body: (stage: Stage) => Promise<unknown>) => void

export function testsOn(lab: () => ArgoLab): StagedTest {
  return (title, body) => testRun(title, () => body(new Stage(lab())))
}
