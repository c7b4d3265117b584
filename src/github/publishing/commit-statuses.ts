import {hasEnded} from '../../model/snapshot.js'
import type {Scene} from './scene.js'
import {StatusHistory} from './status-history.js'
import {NEVER, NOW, type Task} from './task.js'

// A fleet's statuses share a read. What it misses, the read after their writes puts right.
const READ_TRUSTED_MS = 5_000

/** What a step's statuses on one commit share: a read before they are written, and one after. */
export class CommitStatuses implements Task {
  readonly feature = 'status'
  readonly isOptional = true
  readonly history: StatusHistory
  readonly writers: Task[] = []
  /** For each context that has yet to be read back, a token of its last write. */
  private readonly unchecked = new Map<string, object>()
  private lastRead: {endings: number; at: number; done: Promise<void>} | undefined

  constructor(
    private readonly scene: Scene,
    sha: string
  ) {
    this.history = new StatusHistory(scene.github, sha, scene.run.url)
  }

  /** No ending is written on the strength of a read from before it. */
  async readBeforeWriting(signal: AbortSignal): Promise<void> {
    const endings = this.scene.snapshots.filter(hasEnded).length
    const at = this.scene.github.clock.now()
    if (this.lastRead?.endings !== endings || at - this.lastRead.at > READ_TRUSTED_MS) {
      this.lastRead = {endings, at, done: this.history.read(signal)}
    }
    await this.lastRead.done.catch((error: unknown) => {
      this.lastRead = undefined
      throw error
    })
  }

  wrote(context: string): void {
    this.unchecked.set(context, {})
  }

  isUnchecked(context: string): boolean {
    return this.unchecked.has(context)
  }

  dueAt(): number {
    return this.unchecked.size > 0 && this.writers.every(writer => writer.dueAt() === NEVER) ? NOW : NEVER
  }

  async run(signal: AbortSignal): Promise<void> {
    const written = [...this.unchecked]
    await this.history.read(signal)
    for (const [context, write] of written) {
      if (this.unchecked.get(context) !== write || (await this.history.repair(context, signal))) continue
      this.unchecked.delete(context)
    }
  }
}
