import type {KubeObject, Resource} from '../../model/kubernetes.js'
import type {Context} from '../context.js'
import {pick, trimMetadata} from '../objects.js'
import {listOwned} from './owned.js'
import {narrowingLabel, type LabelSelector} from './pod-template.js'

export interface ReplicaSet extends KubeObject {
  status?: {replicas?: number; readyReplicas?: number; availableReplicas?: number}
}

export const replicaSets: Resource<ReplicaSet> = {
  kind: 'ReplicaSet',
  group: 'apps',
  plural: 'replicasets',
  versions: ['v1'],
  trim: ({metadata, status = {}}) => ({
    metadata: trimMetadata(metadata),
    status: pick(status, 'replicas', 'readyReplicas', 'availableReplicas')
  })
}

/** The owned ReplicaSet with the highest revision. That need not be the youngest: a rollback reuses an old one. */
export function newestReplicaSet(
  owner: KubeObject,
  selector: LabelSelector | undefined,
  revisionAnnotation: string,
  {view}: Context
): ReplicaSet | undefined {
  const revision = (set: ReplicaSet): number => Number(set.metadata.annotations?.[revisionAnnotation] ?? 0)
  return listOwned(replicaSets, owner, narrowingLabel(selector), view).toSorted((a, b) => revision(b) - revision(a))[0]
}
