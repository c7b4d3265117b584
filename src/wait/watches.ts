import {asClusterError, type ClusterError, type Follower} from '../kube/cluster.js'
import {sleep, type Clock} from '../model/clock.js'
import type {Clusters} from './clusters.js'
import type {Recording} from './recording.js'
import {kindKey, selectionOf} from './scope.js'
import type {Shelf} from './shelf.js'
import type {Store} from './store.js'

// Pods are of interest on and off. A watch that lingers is cheaper than listing them again each time.
const UNUSED_WATCH_MS = 60_000
// How soon a workload cluster's Secret is read again after its kubeconfig did not work.
const REOPEN_MS = 5_000

/** Keeps a store filled with what the judges ask for, by watching. */
export class Watches {
  /** Whether the installation has ever answered, if only to refuse. */
  reached = false
  private readonly running = new Map<Shelf, {stop: AbortController; lastUsed: number}>()

  constructor(
    readonly store: Store,
    private readonly clusters: Clusters,
    private readonly clock: Clock,
    private readonly onChange: () => void
  ) {}

  /** A present failure to reach a cluster, if any. */
  get outage(): ClusterError | undefined {
    return this.store.shelves().find(({trouble}) => trouble?.failure === 'unreachable')?.trouble
  }

  /** Starts the watches that a pass lacked, and stops those that no pass has used for a while. */
  serve(recording: Recording): void {
    const now = this.clock.now()
    const used = new Set(recording.reads.map(({shelf}) => shelf))
    for (const [shelf, watch] of this.running) {
      if (used.has(shelf)) watch.lastUsed = now
      else if (now - watch.lastUsed > UNUSED_WATCH_MS) this.drop(shelf)
    }
    for (const shelf of this.store.provideFor(recording.unanswered)) {
      const stop = new AbortController()
      this.running.set(shelf, {stop, lastUsed: now})
      void this.follow(shelf, stop.signal)
    }
  }

  /** Forgets what is known of these kinds, so that the next pass has them listed anew. */
  distrust(kinds: ReadonlySet<string>): void {
    for (const shelf of this.running.keys()) if (kinds.has(kindKey(shelf.scope))) this.drop(shelf)
    this.onChange()
  }

  stop(): void {
    for (const shelf of this.running.keys()) this.drop(shelf)
  }

  private drop(shelf: Shelf): void {
    this.running.get(shelf)?.stop.abort()
    this.running.delete(shelf)
    this.store.remove(shelf)
  }

  private async follow(shelf: Shelf, signal: AbortSignal): Promise<void> {
    try {
      const cluster = await this.clusters.reach(shelf.scope.via)
      if (!signal.aborted) cluster.follow(selectionOf(shelf.scope), this.follower(shelf, signal), signal)
    } catch (caught) {
      const error = asClusterError(caught)
      shelf.fail(error)
      this.onChange()
      if (error.failure === 'unreachable' || error.failure === 'unauthorized') await this.reopen(shelf, signal)
    }
  }

  private async reopen(shelf: Shelf, signal: AbortSignal): Promise<void> {
    await sleep(this.clock, REOPEN_MS, signal)
    if (!signal.aborted) await this.follow(shelf, signal)
  }

  private follower(shelf: Shelf, signal: AbortSignal): Follower {
    const {via} = shelf.scope
    const then =
      <T>(change: (value: T) => void) =>
      (value: T): void => {
        change(value)
        this.reached ||= shelf.trouble?.failure !== 'unreachable'
        this.onChange()
      }
    return {
      replaced: then(objects => shelf.replace(objects)),
      changed: then(object => shelf.put(object)),
      deleted: then(object => shelf.remove(object)),
      recovered: () => then(() => (shelf.trouble = undefined))(undefined),
      failed: then(error => {
        shelf.fail(error)
        this.clusters.noteFailure(via, error)
        if (via.length > 0 && error.failure === 'unauthorized') void this.reopen(shelf, signal)
      })
    }
  }
}
