import type {KubeconfigSecret, KubeObject, Resource} from '../model/kubernetes.js'
import type {Goal} from '../model/request.js'
import {attempt, Unavailable, type View} from './view.js'

/** Asks a controller to look now, by annotating an object. */
export interface ReconcileRequest {
  resource: Resource
  namespace: string
  name: string
  annotation: string
  /** The present time when absent. */
  value?: string
  /** When given, the request is dropped if the object has changed since. */
  resourceVersion?: string
}

/** A container whose log would explain a problem. */
export interface FailingContainer {
  via: readonly KubeconfigSecret[]
  namespace: string
  pod: string
  container: string
  /** Whether the telling run is the one before the last restart. */
  previous: boolean
}

/** What a judge has to say besides a state. Saying the same thing twice does no harm. */
export interface Remarks {
  warn(message: string): void
  /** A warning that `strict` refuses: something is pinned, newer or unverified. */
  doubt(message: string): void
  /** A forbidden read may hide a deployer: `usage` if something is then left without one, otherwise a doubt. */
  couldNotSearch(denial: Unavailable): void
  requestReconcile(request: ReconcileRequest): void
  wantLog(container: FailingContainer): void
  /** For `stable-for`: a text that changes whenever this container restarts. */
  sawRestarts(mark: string): void
}

export interface Context {
  view: View
  goal: Goal
  remarks: Remarks
}

/** The namespaces to search; undefined stands for all of them. */
export function searchScopes(goal: Goal, alsoIn: readonly string[] = []): (string | undefined)[] {
  return goal.namespaces.length === 0 ? [undefined] : [...new Set([...goal.namespaces, ...alsoIn])]
}

export function namespaceOf(object: KubeObject): string {
  return object.metadata.namespace ?? ''
}

/** Reads what only explains or cross-checks. Undefined when it cannot be had, with a warning if that is for good. */
export function optional<T>({remarks}: Context, purpose: string, read: () => T): T | undefined {
  const result = attempt(read)
  if (!(result instanceof Unavailable)) return result
  if (result.why === 'forbidden') remarks.warn(`${result.message}, so ${purpose}`)
  return undefined
}
