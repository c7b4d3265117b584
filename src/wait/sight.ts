// Rule 5: time in which we could not see does not count towards a green.

import type {Clock} from '../model/clock.js'
import type {KubeObject} from '../model/kubernetes.js'
import type {Cache} from './cache.js'
import type {Pass} from './evaluator.js'
import type {MemoryStore} from './memory.js'

// Enough to resume a watch that a proxy has cut, or to list something new. Nothing is lost in either.
const BLINK_MS = 2_000

/** Knows whether the watches show all that the verdict rests on, and starts the timers again when they have not. */
export class Sight {
  private readonly cutOffSince = new Map<Cache, number>()
  private used = new Map<Cache, Set<KubeObject>[]>()
  private loading: {since: number; asked: ReadonlySet<string>} | undefined

  constructor(
    private readonly memory: MemoryStore,
    private readonly clock: Clock
  ) {}

  /** Before any pass, since a timer may have run out in the dark. */
  beforePass(): void {
    if ([...this.cutOffSince].some(([cache, since]) => this.used.has(cache) && this.hasLasted(since))) {
      this.memory.restartTimers()
    }
    if (this.loading && this.hasLasted(this.loading.since)) this.memory.restartTimers(this.loading.asked)
  }

  /** After a pass over the watches. Fresh reads that fail blind nobody while those go on. */
  afterPass({readSet, judgement: {readState}}: Pass): void {
    const {asked} = this.memory
    this.used = new Map()
    for (const {cache, found} of readSet.reads) {
      if (cache && !this.used.get(cache)?.push(found)) this.used.set(cache, [found])
    }
    // A timer that was asked about has its own object in sight, or measures how long a read has been failing.
    if (readState === 'failing') this.memory.restartTimers(asked)
    this.loading = readState === 'loading' ? {since: this.loading?.since ?? this.clock.now(), asked} : undefined
  }

  /** Whether the latest pass looked at this very state of an object. */
  restsOn(cache: Cache, object: KubeObject): boolean {
    return this.used.get(cache)?.some(found => found.has(object)) ?? false
  }

  cutOff(cache: Cache): void {
    if (!this.cutOffSince.has(cache)) this.cutOffSince.set(cache, this.clock.now())
  }

  /** The watch goes on from where it was. */
  resumed(cache: Cache): void {
    if (this.hasLasted(this.cutOffSince.get(cache) ?? Infinity)) this.missed(cache)
    this.cutOffSince.delete(cache)
  }

  /** The watch is over, or begins anew. What happened since it was cut off, we will never hear. */
  ended(cache: Cache): void {
    if (this.cutOffSince.delete(cache)) this.missed(cache)
  }

  missed(cache: Cache): void {
    if (this.used.has(cache)) this.memory.restartTimers()
  }

  private hasLasted(since: number): boolean {
    return this.clock.now() - since > BLINK_MS
  }
}
