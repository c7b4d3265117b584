import type {KubeObject, Resource} from '../../model/kubernetes.js'
import {predates, type Blame} from '../blame.js'
import {optional, type Context} from '../context.js'
import {job} from '../workloads/job.js'
import type {WorkloadKind} from '../workloads/kind.js'
import {listNewPods, pods as podResource, PODS_UNDATED, PODS_UNEXPLAINED, type Pod} from '../workloads/pod.js'
import {warningEvents} from '../workloads/warning-event.js'
import {creationFindings} from './creation.js'
import {worstFirst, type Finding} from './finding.js'
import {podFindings} from './pods.js'

/** All that diagnosis reads besides what a kind reads itself, for the generated RBAC rules. */
export const DIAGNOSIS_READS: readonly Resource[] = [podResource, warningEvents, job.resource]

interface Patient {
  kind: WorkloadKind
  object: KubeObject
  /** How many pods it should have by now. */
  wanted: number
  blame: Blame
}

/** What is wrong with the pods of a workload's newest revision, worst first. Empty when they cannot be read. */
export function diagnose({kind, object, wanted, blame}: Patient, context: Context): Finding[] {
  if (blame.spec === 'either' && blame.releasedAt === undefined) return []
  const newPods = optional(context, PODS_UNDATED, () => kind.newPods?.(object, context))
  const pods = newPods && optional(context, PODS_UNEXPLAINED, () => listNewPods(newPods, context.view))
  if (!newPods || !pods) return []

  const counts = (timestamp: string | undefined): boolean => blame.spec !== 'either' || !predates(timestamp, blame)
  return worstFirst([
    ...pods
      .filter(({metadata}) => counts(metadata.creationTimestamp))
      .flatMap(pod => podFindings(pod, context).map(finding => weighed(finding, pod, blame))),
    ...(pods.length < wanted ? creationFindings(newPods, pods, counts, context) : [])
  ])
}

/** Another version's pod ends no wait, nor do the restarts of one that is older than the release, which may mend it. */
function weighed(finding: Finding, {metadata}: Pod, blame: Blame): Finding {
  const {severity} = finding
  const excused =
    blame.spec === 'other'
      ? severity !== 'slow'
      : severity === 'persistent' && predates(metadata.creationTimestamp, blame)
  return excused ? {...finding, severity: 'broken'} : finding
}
