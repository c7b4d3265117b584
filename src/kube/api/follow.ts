import {sleep} from '../../model/clock.js'
import {resourceName, type KubeObject} from '../../model/kubernetes.js'
import {asClusterError, type ClusterError, type Follower, type ListOptions} from '../cluster.js'
import {list, type Api, type Position} from './list.js'
import {hasStatus} from './replies.js'
import {SilenceError} from './silence.js'
import {watch} from './watch.js'

const FIRST_BACKOFF_MS = 250
const LONGEST_BACKOFF_MS = 10_000
/** A proxy that accepts a watch and drops it at once must not make us spin. */
const SHORTEST_HEALTHY_WATCH_MS = 5_000
/** After so many short watches in a row, a list gets past whatever they stumble on. */
const MOST_RESUMES = 3
const POLL_MS = 5_000

type Next = 'resume' | 'relist' | 'poll' | 'give up'

/** Keeps one follower up to date with one selection. */
export class Following<T extends KubeObject> {
  /** Undefined when a list comes next. */
  private position?: Position
  private listed = false
  private watchForbidden = false
  private failing = false
  private failedLists = 0
  private shortWatches = 0

  constructor(
    private readonly api: Api,
    private readonly selection: ListOptions<T>,
    private readonly follower: Follower<T>,
    private readonly signal: AbortSignal
  ) {}

  async run(): Promise<void> {
    while (!this.stopped()) {
      const pause = this.position ? await this.watchOnce(this.position) : await this.listOnce()
      if (pause === 'give up') return
      if (pause > 0) await sleep(this.api.clock, pause, this.signal)
    }
  }

  /** Returns how long to pause before the next request. */
  private async listOnce(): Promise<number | 'give up'> {
    try {
      // The first list may lag as the watch after it may. A later one must not go back behind what was told.
      const cached = !this.listed && !this.selection.consistent
      const listing = await list(this.api, this.selection, {discovery: 'any', cached}, this.signal)
      if (this.stopped()) return 'give up'
      this.follower.replaced(listing?.objects ?? [], this.watchForbidden)
      this.listed = true
      this.failing = false
      this.failedLists = 0
      if (!listing) await this.api.discovery.appearance(this.selection.resource, this.signal)
      else if (this.watchForbidden) return POLL_MS
      else this.position = {apiVersion: listing.apiVersion, resourceVersion: listing.resourceVersion}
      return 0
    } catch (caught) {
      const error = this.explain(caught)
      this.report(error)
      return error.failure === 'unreachable' ? this.backoff(this.failedLists++) : 'give up'
    }
  }

  private async watchOnce(position: Position): Promise<number | 'give up'> {
    const {clock} = this.api
    let openedAt = Infinity
    const opened = (): void => {
      openedAt = clock.now()
      if (this.failing && !this.stopped()) this.follower.recovered()
      this.failing = false
    }
    const job = {selection: this.selection, follower: this.follower, position, opened}
    const error = await watch(this.api, job, this.signal).catch((caught: unknown) => this.explain(caught))
    if (clock.now() - openedAt >= SHORTEST_HEALTHY_WATCH_MS) {
      this.shortWatches = 0
      if (!error) return 0
    }
    const next = error ? afterWatch(error, openedAt !== Infinity) : 'resume'
    // An expired version and a forbidden watch are routine, and leave what the follower knows as good as it was.
    if (error && next !== 'poll' && !hasStatus(error, 410)) this.report(error)
    if (next === 'give up') return next
    if (next !== 'resume' || (this.shortWatches >= MOST_RESUMES && !hasStatus(error, 429))) this.position = undefined
    this.watchForbidden = next === 'poll'
    return this.watchForbidden ? POLL_MS : this.backoff(this.shortWatches++)
  }

  /** The first retry is at once. */
  private backoff(setbacks: number): number {
    if (setbacks === 0) return 0
    const longest = Math.min(FIRST_BACKOFF_MS * 2 ** (setbacks - 1), LONGEST_BACKOFF_MS)
    return Math.round((longest * (1 + this.api.random())) / 2)
  }

  private explain(error: unknown): ClusterError {
    return asClusterError(error, `cannot follow ${resourceName(this.selection.resource)}`)
  }

  private report(error: ClusterError): void {
    this.failing = true
    if (!this.stopped()) this.follower.failed(error)
  }

  private stopped(): boolean {
    return this.signal.aborted
  }
}

function afterWatch(error: ClusterError, wasOpen: boolean): Next {
  if (error.failure === 'forbidden' || hasStatus(error, 405)) return 'poll'
  if (error.failure !== 'unreachable') return 'give up'
  if (hasStatus(error, 429)) return 'resume'
  // The version is too old, or (504) too new.
  if (hasStatus(error, 410, 504)) return 'relist'
  // A server that was out of reach may be back with an older etcd. It would accept our version and then say nothing.
  return wasOpen && !(error instanceof SilenceError) ? 'resume' : 'relist'
}
