import {commitIn, shortRevision} from '../judge/deployers/git.js'
import {Unavailable} from '../judge/view.js'
import {sleep, type Clock} from '../model/clock.js'
import {messageOf, VerdictError} from '../model/errors.js'

/** Whether a commit, branch or tag contains the awaited revision. A VerdictError ends the wait; any other is tried again. */
export type AskAncestry = (commit: string, signal: AbortSignal) => Promise<boolean>

// Each try counts against GitHub's hourly allowance.
const RETRY_MS = 15_000

/** Gives judges, which cannot wait, the answers to questions that take a request. */
export class Ancestry {
  private readonly answers = new Map<string, boolean | Error>()

  constructor(
    private readonly ask: AskAncestry,
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
    private readonly onAnswer: () => void
  ) {}

  readonly contains = (commit: string): boolean => {
    let answer = this.answers.get(commit)
    if (answer === undefined) {
      answer = new Unavailable('loading', `no answer yet whether ${shortRevision(commit)} contains the revision`)
      this.answers.set(commit, answer)
      void this.find(commit)
    }
    if (typeof answer !== 'boolean') throw answer
    return answer
  }

  private async find(commit: string): Promise<void> {
    while (!this.signal.aborted) {
      try {
        this.answers.set(commit, await this.ask(commit, this.signal))
      } catch (error) {
        const message = `cannot tell whether ${shortRevision(commit)} contains the revision: ${messageOf(error)}`
        this.answers.set(commit, error instanceof VerdictError ? error : new Unavailable('unreachable', message))
      }
      this.onAnswer()
      const answer = this.answers.get(commit)
      // A branch that lacks the revision may come to contain it.
      const mayChange = answer instanceof Unavailable || (answer === false && !commitIn(commit))
      if (!mayChange) return
      await sleep(this.clock, RETRY_MS, this.signal)
    }
  }
}
