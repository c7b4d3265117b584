import type {Memory, ValueKey} from '../judge/api/index.js'

interface Timer {
  /** When we began to see it, on our clock. */
  began: number
  /** When the cluster says that it began, on its clock. */
  since: number
  runsUnseen: boolean
  /** Whether it has a length, and nothing but our own watching to go by. */
  needsSight: boolean
}

/** What judges carry from one pass to the next, so that they themselves hold no state. */
export class MemoryStore {
  /** When a timer that this pass asked about next falls due, on our clock. */
  nextDue = Infinity
  /** The timers that this pass asked about. */
  asked = new Set<string>()
  private readonly values = new Map<string, unknown>()
  private readonly flags = new Set<string>()
  private readonly timers = new Map<string, Timer>()

  /** Whether something counts only because we have seen it hold for a time. */
  get restsOnSight(): boolean {
    return [...this.timers.values()].some(({needsSight}) => needsSight)
  }

  beginPass(now: number, clusterNow = now): Memory {
    this.asked = new Set()
    this.nextDue = Infinity
    return this.memory(now, clusterNow, '')
  }

  /** Only for a pass that could read all that it needs: what was out of sight has not ceased to hold. */
  stopIdleTimers(): void {
    for (const timer of this.timers.keys()) if (!this.asked.has(timer)) this.timers.delete(timer)
  }

  /** Whatever has to be seen to hold for a time has to hold for all of it again, from the next pass that asks. */
  restartTimers(except?: ReadonlySet<string>): void {
    for (const [name, timer] of this.timers) if (!timer.runsUnseen && !except?.has(name)) timer.began = Infinity
  }

  private memory(now: number, clusterNow: number, scope: string): Memory {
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
      heldFor: ({number, runsUnseen = false}, id, ms, told = Infinity) => {
        const name = `${number} ${id} ${scope}`
        const began = Math.min(timers.get(name)?.began ?? now, now)
        const since = Math.min(timers.get(name)?.since ?? Infinity, told)
        timers.set(name, {began, since, runsUnseen, needsSight: ms > 0 && !runsUnseen && since === Infinity})
        this.asked.add(name)
        const due = Math.min(began, now - (clusterNow - since)) + ms
        if (due > now) this.nextDue = Math.min(this.nextDue, due)
        return due <= now
      },
      within: inner => this.memory(now, clusterNow, scope + inner),
      at: otherNow => this.memory(now, otherNow, scope)
    }
  }
}
