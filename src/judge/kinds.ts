import type {KubeObject} from '../model/kubernetes.js'
import type {DeployerKind} from './deployers/kind.js'
import {DEPLOYER_KINDS} from './deployers/table.js'
import type {WorkloadKind} from './workloads/kind.js'
import {WORKLOAD_KINDS} from './workloads/table.js'

/** Whatever can be waited for. A deployer is a workload too, when another one renders it. */
export type Kind = WorkloadKind | DeployerKind

export interface Member {
  kind: Kind
  object: KubeObject
}

export const ALL_KINDS: readonly Kind[] = [...WORKLOAD_KINDS, ...DEPLOYER_KINDS]

/** How the `workloads` input may spell each kind. */
export const KIND_NAMES = ALL_KINDS.map(({resource: {kind, plural, group}, shortNames}) => ({
  kind,
  plural,
  group,
  shortNames
}))

export function isTransient(kind: Kind): boolean {
  return !isDeployer(kind) && kind.transient === true
}

export function isDeployer(kind: Kind): kind is DeployerKind {
  return 'find' in kind
}
