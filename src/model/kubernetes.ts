interface OwnerReference {
  kind: string
  name: string
  uid: string
}

export interface Metadata {
  name: string
  namespace?: string
  uid?: string
  resourceVersion?: string
  generation?: number
  creationTimestamp?: string
  deletionTimestamp?: string
  labels?: Record<string, string>
  annotations?: Record<string, string>
  ownerReferences?: OwnerReference[]
}

export interface KubeObject {
  apiVersion?: string
  metadata: Metadata
}

export interface Condition {
  type: string
  status?: string
  reason?: string
  message?: string
  observedGeneration?: number
  lastTransitionTime?: string
  lastUpdateTime?: string
}

/** A namespaced kind of object, and how much of it is worth keeping. */
export interface Resource<T extends KubeObject = KubeObject> {
  kind: string
  /** Empty for the core group. */
  group: string
  plural: string
  /** The API versions we can read, preferred first. */
  versions: readonly string[]
  /** Applied by the server to every list and watch. */
  fieldSelector?: string
  /** Drops what no judge reads, such as Helm values. */
  trim(object: T): T
}

/** A Secret that holds the kubeconfig of a workload cluster. */
export interface KubeconfigSecret {
  namespace: string
  name: string
  /** The keys to try, in order. */
  keys: readonly string[]
  /** Empty for the current context. */
  context: string
}

/** Why a read gave no answer. */
export type ReadFailure =
  /** 403. The message names the verb, the resource and the namespace. */
  | 'forbidden'
  /** The credentials were refused and cannot be renewed. */
  | 'unauthorized'
  /** No usable answer yet; trying again may help. */
  | 'unreachable'
  /** A workload cluster's kubeconfig that we will not use. */
  | 'refused'

/** As RBAC spells it: `helmreleases.helm.toolkit.fluxcd.io`. */
export function resourceName(resource: Pick<Resource, 'group' | 'plural'>): string {
  return resource.group ? `${resource.plural}.${resource.group}` : resource.plural
}

export function keyOf({metadata}: KubeObject): string {
  return `${metadata.namespace ?? ''}/${metadata.name}`
}
