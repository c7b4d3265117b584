import type {Clock} from '../model/clock.js'

/** Wakes one waiter. A notification while nobody waits is kept for the next wait. */
export class Notifier {
  private notified = false
  private wake: (() => void) | undefined

  constructor(private readonly clock: Clock) {}

  readonly notify = (): void => {
    this.notified = true
    this.wake?.()
  }

  /** Resolves on a notification, or at that time if it is finite. */
  async wait(until = Infinity): Promise<void> {
    if (!this.notified) {
      const cancel = Number.isFinite(until) ? this.clock.after(until - this.clock.now(), this.notify) : undefined
      await new Promise<void>(resolve => (this.wake = resolve))
      this.wake = undefined
      cancel?.()
    }
    this.notified = false
  }
}
