import type {KubeObject} from '../../model/kubernetes.js'
import {optional, type Context} from '../context.js'
import {timeOf} from '../objects.js'
import type {WorkloadKind} from '../workloads/kind.js'
import {listNewPods, PODS_UNEXPLAINED} from '../workloads/pod.js'
import {worstFirst, type Finding} from './finding.js'
import {creationFindings, podFindings} from './pods.js'

export interface Patient {
  kind: WorkloadKind
  object: KubeObject
  /** How many pods it should have by now. */
  wanted: number
  /** Pods older than this belong to an earlier release. */
  since: number
}

/** What is wrong with the pods of a workload's newest revision, worst first. Empty when they cannot be read. */
export function diagnose({kind, object, wanted, since}: Patient, context: Context): Finding[] {
  const newPods = optional(context, 'new pods cannot be told from old ones', () => kind.newPods?.(object, context))
  const pods = newPods && optional(context, PODS_UNEXPLAINED, () => listNewPods(newPods, context.view))
  if (!newPods || !pods) return []
  const recent = pods.filter(pod => (timeOf(pod.metadata.creationTimestamp) ?? Infinity) >= since)
  return worstFirst([
    ...recent.flatMap(pod => podFindings(pod, context)),
    ...(pods.length < wanted ? creationFindings(newPods, context) : [])
  ])
}
