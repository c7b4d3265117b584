import type {ReplicaCounts, WorkloadReport} from '../../model/document.js'
import type {KubeObject, Resource} from '../../model/kubernetes.js'
import type {Context} from '../context.js'

export type WorkloadJudgement = Pick<WorkloadReport, 'state' | 'message'> &
  Partial<Pick<WorkloadReport, 'note' | 'nextStep' | 'replicas' | 'progressive' | 'canary' | 'experiment'>> & {
    /** When it failed, where the cluster tells. A failure from before the release is not held against it at once. */
    failedAt?: string
  }

/** How to tell the pods of a workload's newest revision from all others. */
export interface NewPods {
  /** The pods' direct owner: a ReplicaSet, or the workload itself. */
  owner: {kind: string; object: KubeObject}
  /** A label that every one of them carries. */
  label: {key: string; value: string}
  /** Whether they are meant to end. Otherwise one that has ended was replaced, and says nothing. */
  runToCompletion?: boolean
}

export interface WorkloadKind<T extends KubeObject = KubeObject> {
  resource: Resource<T>
  /** What kubectl accepts besides the kind and its plural. */
  shortNames: readonly string[]
  /** Whether a forbidden read of it ends the wait as `usage`. Other kinds are then unverified. */
  essential: boolean
  /** The other kinds that its judge reads, for the generated RBAC rules. */
  alsoReads?: readonly Resource[]
  /** Deletion is checked before this is called, unless the kind is `transient`. */
  judge(object: T, context: Context): WorkloadJudgement
  /** Undefined while the newest revision is not known. It may throw Unavailable. */
  newPods?(object: T, context: Context): NewPods | undefined
  /** A workload in the same namespace that this one is judged in place of. */
  replaces?(object: T): {kind: string; name: string} | undefined
  /** Whether an object that carries a release's marks is still no workload of it. */
  ignores?(object: T): boolean
  /** Whether it may be gone once it has done its work. */
  transient?: boolean
}

export function rolledOut(note = ''): WorkloadJudgement {
  return {state: 'rolled_out', message: '', note}
}

export function progressing(message: string, nextStep = ''): WorkloadJudgement {
  return {state: 'progressing', message, nextStep}
}

export function needsPerson(message: string, nextStep: string): WorkloadJudgement {
  return {state: 'paused', message, nextStep}
}

export function failed(message: string, nextStep = ''): WorkloadJudgement {
  return {state: 'failed', message, nextStep}
}

/** A controller's count of available pods includes old ones, so only what exceeds them is known to be new. */
export function replicaCounts(pods: Record<'wanted' | 'updated' | 'old' | 'available', number>): ReplicaCounts {
  const {wanted, updated, old, available} = pods
  return {wanted, updated, ready: Math.min(updated, Math.max(0, available - old))}
}

export function awaitsDeletion(progress: string): WorkloadJudgement {
  return needsPerson(`${progress}; its strategy is OnDelete`, 'Delete the old pods so that they are replaced.')
}

export function specNotSeen(): WorkloadJudgement {
  return progressing('the controller has not seen the new spec yet')
}
