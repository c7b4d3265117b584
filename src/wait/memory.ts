import type {Memory, ValueKey} from '../judge/api/index.js'

/** What judges carry from one pass to the next, so that they themselves hold no state. */
export class MemoryStore {
  /** When a timer that this pass asked about next falls due. */
  nextDue = Infinity
  private readonly values = new Map<string, unknown>()
  private readonly flags = new Set<string>()
  private readonly timers = new Map<string, number>()
  private asked = new Set<string>()

  beginPass(now: number): Memory {
    this.asked = new Set()
    this.nextDue = Infinity
    return this.memory(now, '')
  }

  /** Only for a pass that could read all that it needs: what was out of sight has not ceased to hold. */
  stopIdleTimers(): void {
    for (const timer of this.timers.keys()) if (!this.asked.has(timer)) this.timers.delete(timer)
  }

  /** Whatever has to hold for a time has to hold for all of it again. */
  restartTimers(): void {
    this.timers.clear()
  }

  private memory(now: number, scope: string): Memory {
    const {values, flags, timers} = this
    return {
      // Only `set` writes under a key, and with the key's own type.
      get: <T>({number}: ValueKey<T>, id: string) => values.get(`${number} ${id}`) as T | undefined,
      set: ({number}, id, value) => void values.set(`${number} ${id}`, value),
      seen({number}, id, isTrue = false) {
        const flag = `${number} ${id} ${scope}`
        if (isTrue) flags.add(flag)
        return flags.has(flag)
      },
      heldFor: ({number}, id, ms, since = Infinity) => {
        const timer = `${number} ${id} ${scope}`
        const began = Math.min(timers.get(timer) ?? now, since)
        timers.set(timer, began)
        this.asked.add(timer)
        if (began + ms > now) this.nextDue = Math.min(this.nextDue, began + ms)
        return began + ms <= now
      },
      within: inner => this.memory(now, scope + inner)
    }
  }
}
