import type {Condition, KubeObject} from '../../model/kubernetes.js'
import {count} from '../../model/words.js'
import {namespaceOf, optional, type Context} from '../context.js'
import {causeOf, conditionOf, generationIsObserved, hasOwnerOfKind, pick, trimMetadata} from '../objects.js'
import {failed, needsPerson, progressing, replicaCounts, rolledOut, specNotSeen} from './kind.js'
import type {WorkloadJudgement, WorkloadKind} from './kind.js'
import type {LabelSelector, PodTemplate} from './pod-template.js'
import {PODS_UNDATED} from './pod.js'
import {newestReplicaSet, replicaSets, type ReplicaSet} from './replica-set.js'

export interface Deployment extends KubeObject {
  spec: {replicas?: number; paused?: boolean; selector?: LabelSelector; template?: PodTemplate}
  status?: {
    observedGeneration?: number
    replicas?: number
    updatedReplicas?: number
    availableReplicas?: number
    conditions?: Condition[]
  }
}

const REVISION = 'deployment.kubernetes.io/revision'

// A passed deadline that cannot be tied to a ReplicaSet may be a leftover, which the controller's next pass rewrites.
const UNATTRIBUTED_DEADLINE_GRACE_MS = 5_000

export const deployment: WorkloadKind<Deployment> = {
  resource: {
    kind: 'Deployment',
    group: 'apps',
    plural: 'deployments',
    versions: ['v1'],
    trim: ({metadata, spec, status}) => ({
      metadata: trimMetadata(metadata),
      spec: pick(spec, 'replicas', 'paused', 'selector', 'template'),
      status
    })
  },
  shortNames: ['deploy'],
  essential: true,
  alsoReads: [replicaSets],
  judge(object, context) {
    if (!generationIsObserved(object)) return specNotSeen()
    return {...climb(object, context), replicas: replicaCounts(countsOf(object))}
  },
  newPods(object, context) {
    const set = generationIsObserved(object) ? currentReplicaSet(object, context) : undefined
    const value = set?.metadata.labels?.['pod-template-hash']
    if (!set || value === undefined) return undefined
    return {owner: {kind: replicaSets.kind, object: set}, label: {key: 'pod-template-hash', value}}
  },
  ignores: object => hasOwnerOfKind(object, 'Canary')
}

function countsOf({spec, status = {}}: Deployment): Record<'wanted' | 'updated' | 'old' | 'available', number> {
  const updated = status.updatedReplicas ?? 0
  const old = Math.max(0, (status.replicas ?? 0) - updated)
  return {wanted: spec.replicas ?? 1, updated, old, available: status.availableReplicas ?? 0}
}

function climb(object: Deployment, context: Context): WorkloadJudgement {
  const {wanted, updated, old, available} = countsOf(object)
  if (old === 0 && updated >= wanted && available >= wanted) {
    return rolledOut(wanted === 0 ? 'scaled to zero, so nothing runs' : '')
  }

  const progress = conditionOf(object, 'Progressing')
  const completedOnce = progress?.reason === 'NewReplicaSetAvailable' && old === 0 && available > 0
  if (completedOnce && !refusalOf(object) && namesCurrentSet(progress, object, context)) {
    return rolledOut(`the rollout completed; ${available} of ${count(wanted, 'pod')} available now`)
  }
  if (object.spec.paused && (old > 0 || updated === 0)) {
    const resume = `kubectl rollout resume deployment/${object.metadata.name} -n ${namespaceOf(object)}`
    return needsPerson(`paused with ${updated} of ${count(wanted, 'pod')} updated`, `Resume it with \`${resume}\`.`)
  }

  const missing = whatIsMissing(object)
  if (progress?.reason === 'ProgressDeadlineExceeded' && deadlineIsOurs(progress, object, context)) {
    return {...failed(`ProgressDeadlineExceeded with ${missing}`), failedAt: progress.lastUpdateTime}
  }
  return progressing(missing)
}

function refusalOf(object: Deployment): Condition | undefined {
  const failure = conditionOf(object, 'ReplicaFailure')
  return failure?.status === 'True' ? failure : undefined
}

function whatIsMissing(object: Deployment): string {
  const {wanted, updated, old, available} = countsOf(object)
  const refusal = refusalOf(object)
  const cause = refusal ? ` (${causeOf(refusal)})` : ''
  if (updated < wanted) return `${updated} of ${count(wanted, 'pod')} updated${cause}`
  if (old > 0) return `${count(old, 'old pod')} still to be replaced${cause}`
  return `${available} of ${count(wanted, 'new pod')} available${cause}`
}

function deadlineIsOurs(progress: Condition, object: Deployment, context: Context): boolean {
  const {uid = '', generation = 0} = object.metadata
  return (
    namesCurrentSet(progress, object, context) ??
    context.view.heldFor(`deadline of ${uid} at ${generation}`, UNATTRIBUTED_DEADLINE_GRACE_MS)
  )
}

/** Undefined when it cannot be told. */
function namesCurrentSet(progress: Condition, object: Deployment, context: Context): boolean | undefined {
  const named = /ReplicaSet "([^"]+)"/.exec(progress.message ?? '')?.[1]
  const current = optional(context, PODS_UNDATED, () => currentReplicaSet(object, context))
  return named === undefined || !current ? undefined : named === current.metadata.name
}

function currentReplicaSet(object: Deployment, context: Context): ReplicaSet | undefined {
  const newest = newestReplicaSet(object, object.spec.selector, REVISION, context)
  const revision = object.metadata.annotations?.[REVISION]
  return revision === undefined || newest?.metadata.annotations?.[REVISION] === revision ? newest : undefined
}
