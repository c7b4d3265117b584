import type {IRolloutCondition} from '@kubernetes-models/argo-rollouts/argoproj.io/v1alpha1'
import {timeOf} from '../../judge/api/index.js'
import type {ReplicaCounts} from '../../model/document.js'
import type {Rollout} from './resources.js'

// The rules here follow the controller's own phase:
// https://github.com/argoproj/argo-rollouts/blob/9f8d111/utils/rollout/rolloututil.go

export function conditionWithReason(
  rollout: Rollout,
  reason: 'RolloutAborted' | 'ProgressDeadlineExceeded'
): IRolloutCondition | undefined {
  return rollout.status?.conditions?.find(condition => condition.reason === reason)
}

/** A full promotion overrides an abort, and clears it on the controller's next pass. */
export function isAborted({status}: Rollout): boolean {
  return status?.abort === true && !status.promoteFull
}

/** True from the first moment of a first apply, before any pod runs. */
export function isPromoted({status}: Rollout): boolean {
  return Boolean(status?.stableRS) && status?.stableRS === status?.currentPodHash
}

/** Pauses and failures aside, what keeps the Rollout from being Healthy. Empty when nothing does. */
export function shortfallOf(rollout: Rollout): string {
  const {spec = {}, status = {}} = rollout
  const {replicas = 0, updatedReplicas: updated = 0, availableReplicas: available = 0} = status
  const wanted = spec.replicas ?? 1

  if (spec.restartAt && timeOf(spec.restartAt) !== timeOf(status.restartedAt)) {
    return `its pods are to be restarted from ${spec.restartAt}`
  }
  if (updated < wanted) return `${updated} of ${wanted} pods updated`
  if (available < updated) return `${available} of ${updated} updated pods available`
  if (spec.strategy?.blueGreen) {
    if (status.blueGreen?.activeSelector !== status.currentPodHash) return 'the active service is on the old pods'
  } else if (!spec.strategy?.canary?.trafficRouting && replicas > updated) {
    return `old pods still running: ${replicas - updated}`
  }
  return isPromoted(rollout) ? '' : 'the new revision is not marked stable yet'
}

export function phaseOf(rollout: Rollout): string {
  const {spec, status} = rollout
  if (status?.phase) return status.phase
  const degraded =
    status?.conditions?.some(({type}) => type === 'InvalidSpec') ||
    conditionWithReason(rollout, 'RolloutAborted') ||
    conditionWithReason(rollout, 'ProgressDeadlineExceeded')
  if (degraded) return 'Degraded'
  if (spec?.paused || status?.pauseConditions?.length) return 'Paused'
  return shortfallOf(rollout) ? 'Progressing' : 'Healthy'
}

/** The Rollout's `availableReplicas` takes in old pods, so without the new ReplicaSet's count this is a lower bound. */
export function replicasOf({spec, status = {}}: Rollout, availableInNewSet: number | undefined): ReplicaCounts {
  const {replicas = 0, updatedReplicas: updated = 0, availableReplicas: available = 0} = status
  const switched = status.blueGreen?.activeSelector === status.currentPodHash
  const certain = spec?.strategy?.blueGreen ? (switched ? available : 0) : available - (replicas - updated)
  return {wanted: spec?.replicas ?? 1, updated, ready: Math.max(0, Math.min(updated, availableInNewSet ?? certain))}
}
