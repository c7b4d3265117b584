import type {Clock} from '../../src/model/clock.js'

interface Timer {
  at: number
  callback: () => void
}

/** Lets every promise chain that needs no timer and no I/O run to its end. */
export function settle(): Promise<void> {
  return new Promise(resolve => setImmediate(resolve))
}

/** Time that moves only when told to. Timers fire in order, and promises settle between them. */
export class VirtualClock implements Clock {
  private timers: Timer[] = []

  constructor(private time = Date.UTC(2026, 0, 1)) {}

  now(): number {
    return this.time
  }

  after(ms: number, callback: () => void): () => void {
    const timer = {at: this.time + Math.max(ms, 0), callback}
    this.timers.splice(this.timers.findLastIndex(({at}) => at <= timer.at) + 1, 0, timer)
    return () => {
      this.timers = this.timers.filter(other => other !== timer)
    }
  }

  /** Timers that would keep a real process alive. */
  get pending(): number {
    return this.timers.length
  }

  async advance(ms: number): Promise<void> {
    const end = this.time + ms
    await settle()
    while (this.fireNext(end)) await settle()
    this.time = end
  }

  /** Moves time until the work is over. Throws if it outlasts the limit, or waits for something that cannot come. */
  async run<T>(work: Promise<T>, limitMs = 24 * 3_600_000): Promise<T> {
    const end = this.time + limitMs
    let over = false
    const finish = () => (over = true)
    work.then(finish, finish)
    await settle()
    while (!over) {
      if (!this.fireNext(end)) throw new Error(`the work is not over, and no timer is due within ${limitMs} ms`)
      await settle()
    }
    return work
  }

  private fireNext(end: number): boolean {
    const [timer] = this.timers
    if (!timer || timer.at > end) return false
    this.timers.shift()
    this.time = timer.at
    timer.callback()
    return true
  }
}
