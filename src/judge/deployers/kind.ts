import type {DeploymentState, Stage} from '../../model/document.js'
import type {KubeconfigSecret, KubeObject, Resource} from '../../model/kubernetes.js'
import type {ObjectRef} from '../../model/request.js'
import type {Context} from '../context.js'
import type {Query} from '../view.js'

/** What a deployer has to run. */
export type Wanted =
  /** `goal.version` of this chart. */
  | {type: 'chart'; chart: string}
  /** `goal.revision`, or a commit that contains it. */
  | {type: 'revision'}
  /** Whatever its own spec and source ask for: it is nested in another release, or named in `workloads`. */
  | {type: 'spec'}

export interface Match<T extends KubeObject = KubeObject> {
  object: T
  wanted: Wanted
}

export interface InventoryEntry extends ObjectRef {
  group: string
}

export function isOfKind(entry: InventoryEntry, {kind, group}: Resource): boolean {
  return entry.kind === kind && entry.group === group
}

/** What tells a deployer's objects: a label that they all carry, and a test for its own, which `filed` speeds up. */
export interface Marks extends Pick<Query, 'label' | 'filed'> {
  owns(object: KubeObject): boolean
}

/** How to find the objects that a deployer has applied. */
export interface Contents {
  marks?: Marks
  /** What the deployer says it applied. Whatever is listed here has to exist. */
  inventory: readonly InventoryEntry[]
  /** The Helm release, where there is one. `startedAt` tells its hooks from those of earlier ones. */
  release?: {name: string; namespace: string; version: string; startedAt: number | undefined}
  /** Without a Helm release: the earliest that what is wanted can have been applied. */
  appliedSince?: number
  /** Set when they are on another cluster, with the Secret that leads there if there is one. */
  elsewhere?: {secret: KubeconfigSecret | undefined}
  /**
   * Whose spec the live objects have. While `applying` each may be either version's, and with `overlaid` another
   * version's failed attempt has been at them: then a failed workload is not held against the wanted version.
   */
  holds: 'previous' | 'applying' | 'wanted' | 'overlaid'
}

/** What the deployer says of itself. `rolled_out` here still awaits its workloads. */
export interface DeployerJudgement {
  chart: string
  source: string
  follows: string
  runningVersion: string
  state: DeploymentState
  message: string
  nextStep?: string
  /** While progressing: whether it waits for its source or for its controller. */
  stage?: Extract<Stage, 'fetching' | 'deploying'>
  /** The last attempt at what is wanted failed, and will be retried. `fail-fast` and the deadline end on it. */
  attemptFailed?: boolean
  /** Said in place of `message` once every workload has rolled out. */
  messageOnceHealthy?: string
  /** Why no failure, its own or a workload's, is held against what is wanted. It then stays progressing. */
  excuse?: string
  contents: Contents
}

export interface DeployerKind<T extends KubeObject = KubeObject> {
  resource: Resource<T>
  shortNames: readonly string[]
  /** The other kinds that its judge reads, for the generated RBAC rules. */
  alsoReads: readonly Resource[]
  /** The kinds that `reconcile` annotates. */
  annotates: readonly Resource[]
  /** Whether a Helm release that renders one waits for it as a workload. An inventory's entries always are. */
  nestsInCharts: boolean
  /** Those in the namespace (or in all) that deploy the goal's charts or revision. Throws Unavailable. */
  find(namespace: string | undefined, context: Context): Match<T>[]
  /** The charts that it deploys there, to offer near names. */
  chartsIn?(namespace: string | undefined, context: Context): string[]
  /** A forbidden read that escapes it ends the wait as `usage`. Deletion is checked by the caller. */
  judge(match: Match<T>, context: Context): DeployerJudgement
}

/** A state with its reasons: what a deployer's ladder arrives at. */
export type Standing = Pick<
  DeployerJudgement,
  'state' | 'message' | 'nextStep' | 'stage' | 'attemptFailed' | 'messageOnceHealthy' | 'excuse'
>

export const DEPLOYED: Standing = {state: 'rolled_out', message: ''}

export function follows({state}: Pick<Standing, 'state'>): boolean {
  return state !== 'not_following' && state !== 'suspended'
}

export function fetching(message: string, nextStep = ''): Standing {
  return {state: 'progressing', stage: 'fetching', message, nextStep}
}

export function deploying(message: string, nextStep = ''): Standing {
  return {state: 'progressing', stage: 'deploying', message, nextStep}
}

/** A chart's name from a path or URL. */
export function lastSegment(path: string): string {
  return path.split('/').findLast(Boolean) ?? ''
}
