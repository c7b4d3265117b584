import type {Resource} from '../../model/kubernetes.js'
import {listNewPods, optional, pods, PODS_UNDATED, PODS_UNEXPLAINED, warningEvents} from '../api/index.js'
import type {Context, Pod, Subject, WorkloadKind} from '../api/index.js'
import {creationFindings} from './creation.js'
import type {Finding} from './finding.js'
import {podFindings} from './pods.js'

/** All that diagnosis reads besides what the kinds read themselves, for the generated RBAC rules. */
export const DIAGNOSIS_READS: readonly Resource[] = [pods, warningEvents]

/**
 * What is wrong with the pods of a workload's newest revision, of which it should have `wanted` by now. Only what began
 * at a time that `counts` is looked at. Empty when they cannot be read.
 */
export function diagnose(
  {kind, object}: Subject<WorkloadKind>,
  wanted: number,
  counts: (timestamp: string | undefined) => boolean,
  context: Context
): Finding[] {
  if (!counts(undefined)) return []
  const newPods = optional(context, PODS_UNDATED, () => kind.newPods?.(object, context))
  const listed = newPods && optional(context, PODS_UNEXPLAINED, () => listNewPods(newPods, context.view))
  if (!newPods || !listed) return []

  const findingsOf = (pod: Pod): Finding[] => {
    const findings = optional(context, PODS_UNEXPLAINED, () => podFindings(pod, context), pod)
    return (findings ?? []).map(finding => ({...finding, podCreatedAt: pod.metadata.creationTimestamp}))
  }
  return [
    ...listed.filter(({metadata}) => counts(metadata.creationTimestamp)).flatMap(findingsOf),
    ...(listed.length < wanted ? creationFindings(newPods, listed, counts, context) : [])
  ]
}
