import type {ClusterError, Follower} from '../kube/cluster.js'
import {sleep, type Clock} from '../model/clock.js'
import type {Clusters} from './clusters.js'
import type {RecordedRead, Recording} from './recording.js'
import type {Shelf} from './shelf.js'
import type {Store} from './store.js'

// Pods are of interest on and off. A watch that lingers is cheaper than listing them again each time.
const UNUSED_WATCH_MS = 60_000
// An API server that is starting, or a Role that was applied a moment ago, forbids what is allowed soon after.
const SECOND_ASKING_MS = 5_000

/** Keeps a store filled with what the judges ask for, by watching. */
export class Watches {
  /** Whether the installation has ever answered, if only to refuse. */
  reached = false
  private readonly running = new Map<Shelf, {stop: AbortController; unusedSince?: number}>()

  constructor(
    readonly store: Store,
    private readonly clusters: Clusters,
    private readonly clock: Clock,
    private readonly onChange: () => void
  ) {}

  /** Whether no watch is starting or cut off. */
  get settled(): boolean {
    return this.store.shelves().every(({loaded, trouble}) => (trouble ? trouble.failure !== 'unreachable' : loaded))
  }

  /** A present failure to reach a cluster, if any. */
  outage({ofLoadedOnly}: {ofLoadedOnly: boolean}): ClusterError | undefined {
    const shelves = this.store.shelves().filter(({loaded}) => loaded || !ofLoadedOnly)
    return shelves.find(({trouble}) => trouble?.failure === 'unreachable')?.trouble
  }

  /** Starts the watches that a pass lacked, and stops those that no pass has used for a while. */
  serve(recording: Recording): void {
    const now = this.clock.now()
    const used = new Set(recording.reads.map(({shelf}) => shelf))
    for (const [shelf, watch] of this.running) {
      watch.unusedSince = used.has(shelf) ? undefined : (watch.unusedSince ?? now)
      if (now - (watch.unusedSince ?? now) > UNUSED_WATCH_MS) this.drop(shelf)
    }
    for (const shelf of this.store.provideFor(recording.unanswered)) this.start(shelf, true)
  }

  /** Forgets the answers to these reads, so that the next pass has them listed anew. */
  relist(reads: readonly RecordedRead[]): void {
    for (const {shelf} of reads) if (shelf) this.drop(shelf)
    if (reads.length > 0) this.onChange()
  }

  stop(): void {
    for (const shelf of this.running.keys()) this.drop(shelf)
  }

  private drop(shelf: Shelf): void {
    this.running.get(shelf)?.stop.abort()
    this.running.delete(shelf)
    this.store.remove(shelf)
  }

  private start(shelf: Shelf, mayAskAgain: boolean): void {
    const stop = new AbortController()
    this.running.get(shelf)?.stop.abort()
    this.running.set(shelf, {stop})
    const askAgain = async (): Promise<void> => {
      await sleep(this.clock, SECOND_ASKING_MS, stop.signal)
      if (!stop.signal.aborted) this.start(shelf, false)
    }
    const then =
      <T = void>(change: (value: T) => void) =>
      (value: T): void => {
        if (stop.signal.aborted) return
        change(value)
        this.reached ||= shelf.trouble?.failure !== 'unreachable'
        this.onChange()
      }
    const follower: Follower = {
      replaced: then(objects => shelf.replace(objects)),
      changed: then(object => shelf.put(object)),
      deleted: then(object => shelf.remove(object)),
      recovered: then(() => (shelf.trouble = undefined)),
      failed: then(error => {
        shelf.fail(error)
        if (error.failure === 'forbidden' && mayAskAgain) void askAgain()
      })
    }
    void this.clusters.follow(shelf.scope, follower, stop.signal)
  }
}
