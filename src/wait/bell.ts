import type {Clock} from '../model/clock.js'

/** Wakes one waiter. A ring while nobody waits is kept for the next wait. */
export class Bell {
  private rung = false
  private wake: (() => void) | undefined

  constructor(private readonly clock: Clock) {}

  readonly ring = (): void => {
    this.rung = true
    this.wake?.()
  }

  /** Resolves on a ring, or at that time if it is finite. */
  async wait(until = Infinity): Promise<void> {
    if (!this.rung) {
      const cancel = Number.isFinite(until) ? this.clock.after(until - this.clock.now(), this.ring) : undefined
      await new Promise<void>(resolve => (this.wake = resolve))
      this.wake = undefined
      cancel?.()
    }
    this.rung = false
  }
}
