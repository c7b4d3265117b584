import type {ClusterRef, Resource} from '../../model/kubernetes.js'
import type {Unavailable} from './unavailable.js'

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
  via: readonly ClusterRef[]
  namespace: string
  pod: string
  container: string
  /** Whether the telling run is the one before the last restart. */
  previous: boolean
}

/** What the judges of one pass have to say besides a state. Saying the same thing twice does no harm. */
export class Remarks {
  readonly warnings = new Set<string>()
  /** The warnings that `strict` refuses. */
  readonly objections = new Set<string>()
  readonly deniedSearches: Unavailable[] = []
  readonly reconcileRequests: ReconcileRequest[] = []
  readonly failingContainers: FailingContainer[] = []

  warn(message: string): void {
    this.warnings.add(message)
  }

  /** Something that is not quite what was asked for: a copy is pinned, suspended or newer. */
  object(message: string): void {
    this.warn(message)
    this.objections.add(message)
  }

  /** A part of the release that nobody checked. */
  unverified(message: string): void {
    this.object(message)
  }

  /** A forbidden read that may hide a part of the release. */
  denied(denial: Unavailable): void {
    this.unverified(hiddenBy(denial))
  }

  /** A forbidden read that may hide a deployer: `usage` if a target is then left without one. */
  couldNotSearch(denial: Unavailable): void {
    this.deniedSearches.push(denial)
    this.denied(denial)
  }

  /** For a forbidden read that ends the wait: the reason names it, and nothing is left unverified by it. */
  withdraw(denial: Unavailable): void {
    this.warnings.delete(hiddenBy(denial))
  }
}

function hiddenBy({message}: Unavailable): string {
  return `${message}, so any that belong to the release are unverified`
}
