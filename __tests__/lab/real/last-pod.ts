import {expect} from '@jest/globals'
import type {ActionRun} from '../action/runner.js'
import {expectStillWaiting} from '../scenario/patience.js'
import type {Names} from '../scenario/scenario.js'
import {workloadsOfChart} from './chart.js'
import type {HelmLab} from './helm-lab.js'

export interface LastPod {
  /** Resolves once the action has seen it waiting. */
  untilSeen(run: ActionRun): Promise<void>
  /** Lets it start once all else has rolled out, which the action must outlast. Returns the time of that. */
  startLast(run: ActionRun): Promise<number>
}

/** Holds back the new pod of the chart's Deployment in the other namespace. */
export function holdLastPod({backend, kubelet}: HelmLab, names: Names): LastPod {
  const {name, namespace, otherNamespace} = names
  const letStart = kubelet.hold(otherNamespace)
  return {
    untilSeen: run => run.untilLogged(`Deployment ${otherNamespace}/${name}-gateway: progressing`),
    async startLast(run) {
      for (const {kind, metadata} of workloadsOfChart(names).filter(each => each.metadata.namespace === namespace)) {
        await backend.plane.kubectl('rollout', 'status', `${kind}/${metadata.name}`, '--namespace', namespace)
      }
      await expectStillWaiting(run, 'while the Deployment in the other namespace had no new pod running')
      const startedAt = Date.now()
      letStart()
      return startedAt
    }
  }
}

/** Matches a report's workloads if all those of the chart are among them, and ready. */
export function allReady(names: Names) {
  const ready = workloadsOfChart(names).map(({kind, metadata}) =>
    expect.objectContaining({kind, ...metadata, ready: true})
  )
  return expect.arrayContaining(ready)
}
