import type {Condition, KubeObject} from '../../model/kubernetes.js'
import {count} from '../../model/words.js'
import {causeOf, conditionOf, hasOwnerOfKind, pick, trimMetadata} from '../objects.js'
import {failed, needsPerson, progressing, rolledOut, type WorkloadKind} from './kind.js'
import {narrowingLabel, type LabelSelector} from './pod-template.js'

export interface Job extends KubeObject {
  spec: {completions?: number; suspend?: boolean; selector?: LabelSelector}
  status?: {succeeded?: number; failed?: number; conditions?: Condition[]}
}

// These make Jobs as they go, and hand the release's labels on to them.
const RUNNERS = ['CronJob', 'AnalysisRun', 'ScaledJob']

export const job: WorkloadKind<Job> = {
  resource: {
    kind: 'Job',
    group: 'batch',
    plural: 'jobs',
    versions: ['v1'],
    trim: ({metadata, spec, status}) => ({
      metadata: trimMetadata(metadata),
      spec: pick(spec, 'completions', 'suspend', 'selector'),
      status
    })
  },
  shortNames: [],
  essential: false,
  transient: true,
  judge(object) {
    const holds = (...types: string[]): Condition | undefined =>
      types.map(type => conditionOf(object, type)).find(condition => condition?.status === 'True')

    const failure = holds('Failed', 'FailureTarget')
    if (failure) return {...failed(causeOf(failure) || 'failed'), failedAt: failure.lastTransitionTime}
    if (holds('Complete', 'SuccessCriteriaMet')) return rolledOut()
    if (object.metadata.deletionTimestamp) return progressing('is being deleted')
    if (object.spec.suspend) return needsPerson('suspended', 'Set `spec.suspend` of the Job to false.')
    const {succeeded = 0, failed: retries = 0} = object.status ?? {}
    const retried = retries > 0 ? `, after ${count(retries, 'failed pod')}` : ''
    return progressing(`running, ${succeeded} of ${count(object.spec.completions ?? 1, 'completion')}${retried}`)
  },
  newPods(object) {
    const label = narrowingLabel(object.spec.selector)
    return label && {owner: {kind: 'Job', object}, label, runToCompletion: true}
  },
  ignores: object => RUNNERS.some(kind => hasOwnerOfKind(object, kind))
}
