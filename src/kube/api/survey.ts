import {within, type Clock} from '../../model/clock.js'
import {ClusterError} from '../cluster.js'
import {readCatalog, type Catalog} from './catalog.js'
import {askReadiness, type Readiness} from './readiness.js'
import {hasStatus} from './replies.js'
import type {Requester} from './requester.js'

// How much later than the catalog the word on readiness may come.
const READINESS_MS = 2_000
// Where the server does not tell, only time shows that it is not starting. Its roles are loaded first.
const UNTOLD_ROLES_MS = 3_000
const UNTOLD_CRDS_MS = 10_000
const FAILING_MS = 30_000

export interface Survey {
  catalog: Catalog
  /** Why what the catalog lacks may be served all the same. Only an absence has to wait for it. */
  doubt: Promise<ClusterError | undefined>
}

/** Reads the catalog, and asks in the same round trip whether the server is ready. */
export class CatalogReader {
  private believed?: Catalog
  private isFailing = false
  private doubtedSince?: number
  private deniedSince?: number

  constructor(
    private readonly requester: Requester,
    private readonly clock: Clock,
    private readonly closed: AbortSignal
  ) {}

  async read(previous: Catalog | undefined): Promise<Survey> {
    // The catalog of a ready server needs no second word while it stays the same, and a failing server no more load.
    const isBelieved = previous?.etag !== undefined && previous === this.believed
    let readiness = isBelieved || this.isFailing ? undefined : this.ask()
    try {
      const catalog = await readCatalog(this.requester, this.closed, previous)
      this.isFailing = false
      if (catalog !== this.believed) readiness ??= this.ask()
      return {catalog, doubt: Promise.resolve(readiness?.().then(word => this.doubtOf(catalog, word)))}
    } catch (error) {
      const isDenied = hasStatus(error, 403)
      this.isFailing = !isDenied
      const word = (isDenied ? (readiness ?? this.ask()) : readiness)?.()
      if (isDenied && word && this.mayLackRoles(await word)) throw starting('may be starting', error)
      throw error
    }
  }

  /** Sends the question. The limit on its answer runs from the call of the result. */
  private ask(): () => Promise<Readiness> {
    const late = new AbortController()
    const answer = askReadiness(this.requester, AbortSignal.any([this.closed, late.signal]))
    return () =>
      within(this.clock, READINESS_MS, this.closed, signal => {
        signal.addEventListener('abort', () => late.abort())
        return answer
      })
  }

  private doubtOf(catalog: Catalog, readiness: Readiness): ClusterError | undefined {
    const patienceMs = {
      ready: 0,
      untold: catalog.hasExtensions ? 0 : UNTOLD_CRDS_MS,
      failing: FAILING_MS,
      starting: Infinity
    }[readiness]
    this.doubtedSince = patienceMs === 0 ? undefined : (this.doubtedSince ?? this.clock.now())
    if (this.doubtedSince !== undefined && this.clock.now() - this.doubtedSince < patienceMs) {
      return starting(readiness === 'starting' ? 'is still starting' : 'may be starting')
    }
    this.believed = catalog
    return undefined
  }

  private mayLackRoles(readiness: Readiness): boolean {
    if (readiness !== 'untold') return readiness === 'starting'
    this.deniedSince ??= this.clock.now()
    return this.clock.now() - this.deniedSince < UNTOLD_ROLES_MS
  }
}

function starting(state: string, refusal?: unknown): ClusterError {
  const effect = refusal instanceof Error ? `: ${refusal.message}` : ', and has yet to list its CRDs'
  return new ClusterError('unreachable', `the API server ${state}${effect}`)
}
