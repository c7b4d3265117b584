// A Rollout can take its pod template from another object, which a release then edits in its place.

import {hasOwnerOfKind, howToGrant, namespaceOf, Unavailable, unlessForbidden} from '../../judge/api/index.js'
import type {Context, PodTemplate, WorkloadStatus} from '../../judge/api/index.js'
import type {KubeObject} from '../../model/kubernetes.js'
import {deployment, type Deployment} from '../core/deployment.js'
import {narrowingLabel} from '../core/pod-template.js'
import {replicaSets} from '../core/replica-set.js'
import type {CrossCheck} from './freshness.js'
import {podTemplates, type Rollout} from './resources.js'

const WORKLOAD_GENERATION = 'rollout.argoproj.io/workload-generation'

type Referenced = KubeObject & {template?: PodTemplate; spec?: {template?: PodTemplate}}

/** An edit of the referenced object leaves the Rollout's own generation alone. */
export function checkWorkloadRef(rollout: Rollout, context: Context): CrossCheck & {generation: string} {
  const {kind = '', name} = rollout.spec?.workloadRef ?? {}
  if (!name) return {stale: '', checked: true, generation: ''}
  const referenced = referencedBy(rollout, context)
  if (!referenced) return {stale: `${kind} ${name}, its workloadRef, does not exist`, checked: true, generation: ''}

  const forbidden = referenced instanceof Unavailable
  if (forbidden) {
    const message = `${referenced.message}, so the spec of the Rollout's ${kind} was not seen`
    context.remarks.unverified(message, howToGrant(referenced))
  }
  // The annotation is the controller's copy of the generation, and lags.
  const generation = forbidden
    ? (rollout.metadata.annotations?.[WORKLOAD_GENERATION] ?? '')
    : String(referenced.metadata.generation ?? 0)
  const seen = String(rollout.status?.workloadObservedGeneration) === generation
  return {
    stale: seen ? '' : `the controller has not seen the new spec of ${kind} ${name} yet`,
    checked: !forbidden,
    generation
  }
}

export function templateOf(rollout: Rollout, context: Context): PodTemplate | undefined {
  if (!rollout.spec?.workloadRef?.name) return rollout.spec?.template
  const referenced = referencedBy(rollout, context)
  return referenced instanceof Unavailable ? undefined : (referenced?.template ?? referenced?.spec?.template)
}

/** Unless it is scaled down, which by default it never is, the referenced Deployment serves beside the Rollout. */
export function servingBeside(
  rollout: Rollout,
  context: Context
): {object: Deployment; status: WorkloadStatus} | undefined {
  const {kind, name} = rollout.spec?.workloadRef ?? {}
  const object = kind === 'Deployment' && name && context.view.get(deployment.resource, namespaceOf(rollout), name)
  if (!object || object.spec.replicas === 0) return undefined
  const status = deployment.judge(object, context)
  const message = status.message && `Deployment ${name}, its workloadRef, has pods of its own: ${status.message}`
  return {object, status: {...status, message}}
}

/** A Deployment that a Rollout drives is scaled to zero, or its selector also fits a ReplicaSet of the Rollout's. */
export function mayDrive(workload: KubeObject, {view}: Context): boolean {
  if (workload.kind !== 'Deployment') return false
  const {replicas, selector} = (workload as Deployment).spec
  if (replicas === 0) return true
  const fits = (set: KubeObject): boolean =>
    hasOwnerOfKind(set, 'Rollout') &&
    Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => set.metadata.labels?.[key] === value)
  const query = {resource: replicaSets, namespace: namespaceOf(workload), label: narrowingLabel(selector)}
  const sets = unlessForbidden(() => view.list(query, fits))
  return sets instanceof Unavailable || sets.length > 0
}

function referencedBy(rollout: Rollout, {view}: Context): Referenced | Unavailable | undefined {
  const {kind, name = ''} = rollout.spec?.workloadRef ?? {}
  const namespace = namespaceOf(rollout)
  if (kind === 'Deployment') return view.get(deployment.resource, namespace, name)
  return unlessForbidden(() =>
    view.get<KubeObject>(kind === 'ReplicaSet' ? replicaSets : podTemplates, namespace, name)
  )
}
