import type {KubeObject, Resource} from '../model/kubernetes.js'
import type {Goal} from '../model/request.js'
import type {View} from './view.js'

/** Asks a controller to look now, by annotating an object. */
export interface ReconcileRequest {
  resource: Resource
  namespace: string
  name: string
  annotation: string
  /** The present time when absent. */
  value?: string
}

/** A container whose log would explain a problem. */
export interface FailingContainer {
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
  requestReconcile(request: ReconcileRequest): void
  wantLog(container: FailingContainer): void
}

export interface Context {
  view: View
  goal: Goal
  remarks: Remarks
}

/** Lists a kind wherever the user lets us search. */
export function searchScopes(goal: Goal, alsoIn: readonly string[] = []): (string | undefined)[] {
  return goal.namespaces.length === 0 ? [undefined] : [...new Set([...goal.namespaces, ...alsoIn])]
}

export function namespaceOf(object: KubeObject): string {
  return object.metadata.namespace ?? ''
}
