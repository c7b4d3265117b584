import type {ClusterError, Follower} from '../kube/cluster.js'
import {sleep, type Clock} from '../model/clock.js'
import type {Cache} from './cache.js'
import type {Clusters} from './clusters.js'
import type {ReadSet, RecordedRead} from './read-set.js'
import type {Store} from './store.js'

// Pods are of interest on and off. A watch that lingers is cheaper than listing them again each time.
const UNUSED_WATCH_MS = 60_000
// An API server that is starting, or a Role that was applied a moment ago, forbids what is allowed soon after.
const SECOND_ASKING_MS = 5_000

/** Keeps a store filled with what the judges ask for, by watching. */
export class Watches {
  /** Whether the installation has ever answered, if only to refuse. */
  reached = false
  private readonly running = new Map<Cache, {stop: AbortController; unusedSince?: number}>()

  constructor(
    readonly store: Store,
    private readonly clusters: Clusters,
    private readonly clock: Clock,
    private readonly onChange: () => void
  ) {}

  /** Whether no watch is starting or cut off. */
  get settled(): boolean {
    return this.store.caches().every(({loaded, trouble}) => (trouble ? trouble.failure !== 'unreachable' : loaded))
  }

  /** A present failure to reach a cluster, if any. */
  outage({ofLoadedOnly}: {ofLoadedOnly: boolean}): ClusterError | undefined {
    const caches = this.store.caches().filter(({loaded}) => loaded || !ofLoadedOnly)
    return caches.find(({trouble}) => trouble?.failure === 'unreachable')?.trouble
  }

  /** Starts the watches that a pass lacked, and stops those that no pass has used for a while. */
  serve(readSet: ReadSet): void {
    const now = this.clock.now()
    const used = new Set(readSet.reads.map(({cache}) => cache))
    for (const [cache, watch] of this.running) {
      watch.unusedSince = used.has(cache) ? undefined : (watch.unusedSince ?? now)
      if (now - (watch.unusedSince ?? now) > UNUSED_WATCH_MS) this.drop(cache)
    }
    for (const cache of this.store.provideFor(readSet.unanswered)) this.start(cache, true)
  }

  /** Forgets the answers to these reads, so that the next pass has them listed anew. */
  relist(reads: readonly RecordedRead[]): void {
    for (const {cache} of reads) if (cache) this.drop(cache)
    if (reads.length > 0) this.onChange()
  }

  stop(): void {
    for (const cache of this.running.keys()) this.drop(cache)
  }

  private drop(cache: Cache): void {
    this.running.get(cache)?.stop.abort()
    this.running.delete(cache)
    this.store.remove(cache)
  }

  private start(cache: Cache, mayAskAgain: boolean): void {
    const stop = new AbortController()
    this.running.get(cache)?.stop.abort()
    this.running.set(cache, {stop})
    const askAgain = async (): Promise<void> => {
      await sleep(this.clock, SECOND_ASKING_MS, stop.signal)
      if (!stop.signal.aborted) this.start(cache, false)
    }
    const then =
      <T = void>(change: (value: T) => void) =>
      (value: T): void => {
        if (stop.signal.aborted) return
        change(value)
        this.reached ||= cache.trouble?.failure !== 'unreachable'
        this.onChange()
      }
    const follower: Follower = {
      replaced: then(objects => cache.replace(objects)),
      changed: then(object => cache.put(object)),
      deleted: then(object => cache.remove(object)),
      recovered: then(() => (cache.trouble = undefined)),
      failed: then(error => {
        cache.fail(error)
        if (error.failure === 'forbidden' && mayAskAgain) void askAgain()
      })
    }
    void this.clusters.follow(cache.scope, follower, stop.signal)
  }
}
