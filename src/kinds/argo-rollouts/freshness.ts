import {
  attempt,
  howToGrant,
  namespaceOf,
  specNotSeen,
  Unavailable,
  unlessForbidden,
  type Context
} from '../../judge/api/index.js'
import type {KubeObject, Resource} from '../../model/kubernetes.js'
import {deployment} from '../core/deployment.js'
import {replicaSets, replicaSetsOf, type ReplicaSet} from '../core/replica-set.js'
import {isPromoted} from './phase.js'
import {POD_HASH, podTemplates, REVISION, revisionOf, type Rollout} from './resources.js'

const INSTANCE_ID = 'argo-rollouts.argoproj.io/controller-instance-id'
const WORKLOAD_GENERATION = 'rollout.argoproj.io/workload-generation'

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

/** A release edits the object that `workloadRef` names, which leaves the Rollout's own generation alone. */
export function checkWorkloadRef(rollout: Rollout, {view, remarks}: Context): CrossCheck & {generation: string} {
  const {kind = '', name} = rollout.spec?.workloadRef ?? {}
  if (!name) return {stale: '', checked: true, generation: ''}

  const read = (resource: Resource): KubeObject | undefined => view.get(resource, namespaceOf(rollout), name)
  const referenced =
    kind === 'Deployment'
      ? read(deployment.resource)
      : unlessForbidden(() => read(kind === 'ReplicaSet' ? replicaSets : podTemplates))
  if (!referenced) return {stale: `${kind} ${name}, its workloadRef, does not exist`, checked: true, generation: ''}

  const forbidden = referenced instanceof Unavailable
  if (forbidden)
    remarks.unverified(
      `${referenced.message}, so the spec of the Rollout's ${kind} was not seen`,
      howToGrant(referenced)
    )
  // The annotation is the controller's copy of the generation, and lags.
  const generation = forbidden
    ? (rollout.metadata.annotations?.[WORKLOAD_GENERATION] ?? '')
    : String(referenced.metadata.generation ?? 0)
  const seen = rollout.status?.workloadObservedGeneration === generation
  return {
    stale: seen ? '' : `the controller has not seen the new spec of ${kind} ${name} yet`,
    checked: !forbidden,
    generation
  }
}

/** A pass that only scales stamps the new generation on the previous revision's status. */
export function checkReplicaSet(rollout: Rollout, context: Context): CrossCheck & {current?: ReplicaSet} {
  const newest = attempt(() => replicaSetsOf(rollout, rollout.spec?.selector, REVISION, context)[0])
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
