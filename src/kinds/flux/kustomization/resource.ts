import {defineResource, type KubeObject} from '../../../model/kubernetes.js'
import {pick} from '../../../model/trim.js'
import type {FluxInventory, FluxKubeConfig, FluxReference, FluxStatus} from '../common.js'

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

export const kustomizations = defineResource<Kustomization>(
  'Kustomization',
  'kustomizations.kustomize.toolkit.fluxcd.io',
  ['v1', 'v1beta2'],
  ({spec, status}) => ({
    spec: pick(spec, 'suspend', 'sourceRef', 'kubeConfig'),
    status
  })
)
