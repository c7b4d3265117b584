import assert from 'node:assert/strict'
import type {WorkloadReport} from '../../../src/model/document.js'
import type {ActionResult} from '../../lab/action/runner.js'
import type {Manifest} from '../../lab/manifest.js'

/** The inputs that wait for this one object, and for no chart. */
export function waitingFor({kind, metadata}: Manifest): Record<string, string> {
  return {workloads: `${kind}/${metadata.namespace}/${metadata.name}`, charts: '', version: ''}
}

export function onlyWorkload({document}: ActionResult): WorkloadReport {
  const workloads = document.deployments.flatMap(deployment => deployment.workloads)
  assert.equal(workloads.length, 1)
  return workloads[0]
}

export function stepsOf(result: ActionResult): string | undefined {
  return onlyWorkload(result)
    .progressive?.steps.map(step => step.state)
    .join(' ')
}
