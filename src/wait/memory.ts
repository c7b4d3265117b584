/** What judges carry from one pass to the next, so that they themselves hold no state. */
export class Memory {
  readonly details = new Map<string, unknown>()
  /** When a fact stated in this pass next falls due. */
  nextDue = Infinity
  private readonly firstStated = new Map<string, number>()
  private stated = new Set<string>()
  private now = 0

  beginPass(now: number): void {
    this.now = now
    this.stated = new Set()
    this.nextDue = Infinity
  }

  heldFor(fact: string, ms: number, since = Infinity): boolean {
    const began = Math.min(this.firstStated.get(fact) ?? this.now, since)
    this.firstStated.set(fact, began)
    this.stated.add(fact)
    if (began + ms <= this.now) return true
    this.nextDue = Math.min(this.nextDue, began + ms)
    return false
  }

  /** Only for a pass that could read all that it needs: a fact that was out of sight has not ceased to hold. */
  forgetUnstated(): void {
    for (const fact of this.firstStated.keys()) if (!this.stated.has(fact)) this.firstStated.delete(fact)
  }
}
