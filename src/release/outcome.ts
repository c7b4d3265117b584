import type {Clock} from '../model/clock.js'
import type {ReleaseReport, Span} from '../model/document.js'
import type {Goal} from '../model/request.js'
import type {Secrets} from '../model/secrets.js'

export interface ReleaseOutcome {
  /** While the wait lasts, its verdict is `not_applicable` and its reason says what is awaited. */
  report: ReleaseReport
  /** With the version, the charts that tags name, and the revision's full SHA, as far as they were found. */
  goal: Goal
  timeline: Span[]
  warnings: string[]
  /** With `ci_failed`, the workflow run that was to make the release. */
  failedRunUrl?: string
}

/** What the release wait has learnt so far. */
export class ReleaseTracker {
  private readonly timeline: Span[] = []
  private readonly warnings: string[] = []

  constructor(
    public goal: Goal,
    private report: ReleaseReport,
    private readonly clock: Clock,
    private readonly secrets: Secrets
  ) {}

  note(facts: Partial<ReleaseReport>): void {
    this.report = {...this.report, ...facts}
  }

  warn(warning: string): void {
    this.warnings.push(warning)
  }

  /** The span stays open when the work ends the wait. */
  async timed<T>(activity: 'tagging' | 'publishing', work: () => Promise<T>): Promise<T> {
    const span = {subject: 'release', activity, detail: '', startedAt: this.timestamp(), finishedAt: ''}
    this.timeline.push(span)
    const result = await work()
    span.finishedAt = this.timestamp()
    return result
  }

  /** A copy, so that a listener may keep it. */
  outcome(): ReleaseOutcome {
    const {report, timeline, warnings} = this
    return {goal: this.goal, ...this.secrets.redactAll({report, timeline, warnings})}
  }

  private timestamp(): string {
    return new Date(this.clock.now()).toISOString()
  }
}
