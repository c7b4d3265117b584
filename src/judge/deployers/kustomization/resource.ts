import type {KubeObject, Resource} from '../../../model/kubernetes.js'
import {pick, trimMetadata} from '../../objects.js'
import type {FluxInventory, FluxKubeConfig, FluxReference, FluxStatus} from '../flux/common.js'

/** All the runs that built the same manifests and ended alike, whatever their commit. From Flux 2.7. */
export interface Runs {
  firstReconciled?: string
  lastReconciled?: string
  lastReconciledStatus?: string
  totalReconciliations?: number
  metadata?: {revision?: string}
}

export interface Kustomization extends KubeObject {
  spec: {suspend?: boolean; sourceRef: FluxReference; kubeConfig?: FluxKubeConfig}
  status?: FluxStatus & {
    /** Moves only once the health checks have passed. */
    lastAppliedRevision?: string
    lastAttemptedRevision?: string
    inventory?: FluxInventory
    /** Newest first. */
    history?: Runs[]
  }
}

export const kustomizations: Resource<Kustomization> = {
  kind: 'Kustomization',
  group: 'kustomize.toolkit.fluxcd.io',
  plural: 'kustomizations',
  versions: ['v1', 'v1beta2'],
  trim: ({metadata, spec, status}) => ({
    metadata: trimMetadata(metadata),
    spec: pick(spec, 'suspend', 'sourceRef', 'kubeConfig'),
    status
  })
}
