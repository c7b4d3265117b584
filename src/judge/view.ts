import type {KubeconfigSecret, KubeObject, ReadFailure, Resource} from '../model/kubernetes.js'

/** Files objects under keys, so that a few are found without looking at all. Make each one once: stores cache by it. */
export interface Index<T extends KubeObject = KubeObject> {
  keysOf(object: T): readonly string[]
}

export interface Query<T extends KubeObject = KubeObject> {
  resource: Resource<T>
  /** All namespaces when absent. */
  namespace?: string
  name?: string
  /** Ask narrowly: queries that differ only in this value, in name or in namespace come to share a watch. */
  label?: {key: string; value: string}
  /** Only the objects that the index files under this key. It changes nothing about what is watched. */
  filed?: {index: Index<T>; key: string}
}

/** Thrown by a read that has no answer, so that it can never be mistaken for an empty one. */
export class Unavailable extends Error {
  constructor(
    readonly why: 'loading' | ReadFailure,
    message: string,
    /** Where the read went, which decides the way out of a forbidden one. */
    readonly where: 'all namespaces' | 'one namespace' | 'workload cluster' = 'all namespaces'
  ) {
    super(message)
  }
}

/** All that a judge may know. Each read is recorded, and is how a judge asks for a watch. */
export interface View {
  /** Milliseconds since the epoch. */
  readonly now: number
  /** The Secrets that lead, one after another, to this cluster. Empty for the installation itself. */
  readonly via: readonly KubeconfigSecret[]
  /** The latest objects seen; two queries may describe different moments. Throws Unavailable. */
  list<T extends KubeObject>(query: Query<T>, where?: (object: T) => boolean): readonly T[]
  /**
   * `list` for a few objects among many. Of a long list only its length and what was found are read again to confirm a
   * verdict, so another object may just have been edited to match. Without `where`, no verdict rests on what it gives.
   */
  search<T extends KubeObject>(query: Query<T>, where?: (object: T) => boolean): readonly T[]
  /** Undefined only when the object does not exist. Throws Unavailable. */
  get<T extends KubeObject>(resource: Resource<T>, namespace: string, name: string): T | undefined
  /** Whether the commit, or the branch or tag as GitHub has it, contains the awaited revision. Throws Unavailable. */
  containsRevision(commit: string): boolean
  /**
   * Whether every pass for that long has stated this fact. Another pass is made when it falls due.
   * `since` is when it began, where the cluster tells.
   */
  heldFor(fact: string, ms: number, since?: number): boolean
  /** Keeps a fact for the rest of the wait, for what only a passing state shows. */
  remember(fact: string, detail?: unknown): void
  remembers(fact: string): boolean
  /** The detail last remembered with the fact. */
  recall(fact: string): unknown
  /** The same view of a workload cluster. */
  through(secret: KubeconfigSecret): View
}

/** The one to tell of: a read that is only loading says least. */
export function mostSerious(blocked: readonly Unavailable[]): Unavailable | undefined {
  return blocked.find(({why}) => why !== 'loading') ?? blocked[0]
}

/** Maps every item even when some cannot be read yet, so that their reads are asked for in one round trip. */
export function mapTogether<T, R>(items: readonly T[], read: (item: T) => R): R[] {
  const results: R[] = []
  const blocked: Unavailable[] = []
  for (const item of items) {
    const result = attempt(() => read(item))
    if (result instanceof Unavailable) blocked.push(result)
    else results.push(result)
  }
  const obstacle = mostSerious(blocked)
  if (obstacle) throw obstacle
  return results
}

/** `mapTogether` for reads of different types. */
export function together<T extends readonly unknown[]>(...reads: {[K in keyof T]: () => T[K]}): T {
  return mapTogether(reads, read => read()) as unknown as T
}

/** Hands back the Unavailable instead of throwing it. The type makes the caller deal with it. */
export function attempt<T>(read: () => T): T | Unavailable {
  try {
    return read()
  } catch (error) {
    if (error instanceof Unavailable) return error
    throw error
  }
}

/** Like `attempt`, but only for a forbidden read: one that is still loading goes on holding the verdict back. */
export function unlessForbidden<T>(read: () => T): T | Unavailable {
  const result = attempt(read)
  if (result instanceof Unavailable && result.why !== 'forbidden') throw result
  return result
}
