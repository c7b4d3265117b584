import {attempt, specNotSeen, Unavailable, type Context} from '../../judge/api/index.js'
import {replicaSetsOf, type ReplicaSet} from '../core/replica-set.js'
import {isPromoted} from './phase.js'
import {POD_HASH, REVISION, revisionOf, type Rollout} from './resources.js'

const INSTANCE_ID = 'argo-rollouts.argoproj.io/controller-instance-id'

/** What one cross-check says of whether the status describes the present spec. */
export interface CrossCheck {
  /** Why the status describes an earlier spec. Empty when nothing shows that it does. */
  stale: string
  /** Whether the check could be made. */
  checked: boolean
}

/** Why the controller's status cannot describe this generation; empty when it can. */
export function unobserved({metadata, status}: Rollout): string {
  if (!status?.observedGeneration) {
    const instance = metadata.labels?.[INSTANCE_ID]
    return `no Argo Rollouts controller${instance ? ` with instance id ${instance}` : ''} has seen it yet`
  }
  // Old controllers stored a hash here, and a restored backup counts ahead: neither is behind.
  const behind = Number(status.observedGeneration) < (metadata.generation ?? 0)
  return behind ? specNotSeen().message : ''
}

/** Highest revision first. Throws Unavailable. */
export function setsOf(rollout: Rollout, context: Context): ReplicaSet[] {
  return replicaSetsOf(rollout, rollout.spec?.selector, REVISION, context)
}

/** A pass that only scales stamps the new generation on the previous revision's status. */
export function checkReplicaSet(rollout: Rollout, context: Context): CrossCheck & {current?: ReplicaSet} {
  const newest = attempt(() => setsOf(rollout, context)[0])
  if (newest instanceof Unavailable) {
    if (newest.why === 'loading') throw newest
    if (newest.why === 'forbidden')
      context.remarks.warn(`${newest.message}, so a Rollout's status cannot be checked against its newest ReplicaSet`)
    return {stale: '', checked: false}
  }
  if (!newest || (revisionOf(newest) ?? 0) < (revisionOf(rollout) ?? 0)) return {stale: '', checked: false}
  if (newest.metadata.labels?.[POD_HASH] === rollout.status?.currentPodHash) {
    return {stale: '', checked: true, current: newest}
  }
  // A revision that is paused by hand may have no ReplicaSet yet, and needs a person whichever one it is.
  if (rollout.spec?.paused && !isPromoted(rollout)) return {stale: '', checked: false}
  return {stale: `its status does not describe the newest ReplicaSet, ${newest.metadata.name}, yet`, checked: true}
}
