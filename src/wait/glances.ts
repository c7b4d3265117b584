// Rule 1: only what a consistent read showed is remembered.

import {glance, type Confirmation} from './confirm.js'
import type {Pass} from './evaluator.js'
import type {Watches} from './watches.js'

// Reads that are made only to remember what they show get a tenth of the time, and less while they settle nothing.
const PAUSE_FACTOR = 10
// The first few seconds of them are on credit: what vanishes during a pause is not held against the release.
const CREDIT_MS = 30_000
const SHORTEST_PAUSE_MS = 250
const LONGEST_BACKOFF_MS = 8_000
const LONGEST_PAUSE_MS = 30_000

/** Lets the judges see on consistent reads what they would remember. No verdict waits for it, or comes from it. */
export class Glances {
  /** When the one that has been put off may be taken. */
  dueAt = Infinity
  private isUnderWay = false
  private inARow = 0
  private nextAt = 0
  private paidOffAt = 0

  constructor(
    private readonly reading: Confirmation,
    private readonly watches: Watches,
    private readonly onDone: () => void
  ) {}

  /** Takes one if this pass over the watches asks for it, and the last was long enough ago. */
  consider(pass: Pass): void {
    const {verdict, wantsConsistentRead, readState} = pass.judgement
    this.dueAt = Infinity
    if (readState === 'loading' || this.isUnderWay) return
    if (!wantsConsistentRead) this.inARow = 0
    // The reads that confirm a verdict are consistent too.
    else if (verdict !== 'pending') return
    else if (this.reading.clock.now() < this.nextAt) this.dueAt = this.nextAt
    else void this.take(pass)
  }

  private async take(pass: Pass): Promise<void> {
    const {clock} = this.reading
    const began = clock.now()
    this.isUnderWay = true
    // What ends the wait, such as a 401, the watches and the confirming reads will meet as well.
    const fresh = await glance(pass, this.reading).catch(() => undefined)
    if (fresh) this.watches.expect(fresh.readSet.newsFor(pass.readSet))
    const backoffMs = Math.min(SHORTEST_PAUSE_MS * 2 ** this.inARow++, LONGEST_BACKOFF_MS)
    const now = clock.now()
    const owedMs = Math.max(this.paidOffAt - now, 0) + (now - began) * PAUSE_FACTOR
    this.paidOffAt = now + Math.min(owedMs, CREDIT_MS + LONGEST_PAUSE_MS)
    this.nextAt = Math.max(now + backoffMs, this.paidOffAt - CREDIT_MS)
    this.isUnderWay = false
    this.onDone()
  }
}
