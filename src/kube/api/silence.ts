import type {Clock} from '../../model/clock.js'
import {ClusterError} from '../cluster.js'

/** A busy server starts on a large list within seconds; one that is silent for this long is gone. */
const LONGEST_SILENCE_MS = 20_000

export class SilenceError extends ClusterError {
  constructor(message: string) {
    super('unreachable', message)
  }
}

/** Rings when nothing was heard for too long. It keeps one timer, however many chunks arrive. */
export class SilenceAlarm {
  rang = false
  limitMs = LONGEST_SILENCE_MS
  stop: () => void
  private lastHeard: number

  constructor(
    private readonly clock: Clock,
    private readonly ring: () => void
  ) {
    this.lastHeard = clock.now()
    this.stop = clock.after(this.limitMs, () => this.check())
  }

  reset(limitMs = this.limitMs): void {
    this.limitMs = limitMs
    this.lastHeard = this.clock.now()
  }

  private check(): void {
    const left = this.lastHeard + this.limitMs - this.clock.now()
    this.rang = left <= 0
    if (this.rang) this.ring()
    else this.stop = this.clock.after(left, () => this.check())
  }
}
