import {hasEnded, type Snapshot} from '../../model/snapshot.js'
import type {GitHub} from '../api.js'
import {listAll} from '../pages.js'
import {unlessAbsent} from '../refs.js'
import {bareEndingOf, bareOutcome, outcomeOf, type Outcome} from './outcome.js'
import type {Scene} from './scene.js'
import {Ledger, NEVER, NOW, type Report, type StatusPlace, type UnsettledStatus} from './task.js'

/** One installation's status on one commit: pending once, then settled once. */
export class StatusReport implements Report {
  readonly feature = 'status'
  readonly ledger = new Ledger(() => this.scene.save())
  /** The installation's latest, or undefined if it is no longer among the snapshots. */
  snapshot: Snapshot | undefined
  /** A commit that has stopped being a target gets nothing new, but what is pending on it is settled. */
  isTarget = true
  private announced = false

  constructor(
    private readonly scene: Scene,
    private readonly place: StatusPlace,
    readonly installation: string
  ) {}

  get isFinal(): boolean {
    return this.snapshot ? hasEnded(this.snapshot) : this.scene.endedAt !== undefined
  }

  dueAt(): number {
    if (this.ledger.settled) return NEVER
    const wanted = this.isTarget && this.snapshot !== undefined
    return (this.isFinal ? wanted || this.ledger.open : wanted && !this.announced) ? NOW : NEVER
  }

  async run(signal: AbortSignal): Promise<void> {
    const {github, run, render} = this.scene
    const outcome = this.snapshot ? outcomeOf(this.snapshot, render) : bareOutcome({})
    await this.ledger.write(this.isFinal, () => postStatus(github, this.place, outcome, run.url, signal))
    this.announced = true
  }

  unsettled(): UnsettledStatus | undefined {
    const ending = this.snapshot && hasEnded(this.snapshot) ? this.snapshot : undefined
    const owed = this.ledger.needsPostStep || (ending && this.dueAt() === NOW)
    return owed ? {kind: 'status', ...this.place, ...bareEndingOf(ending)} : undefined
  }
}

/** Leaves alone what was written since the wait began, unless that is this run's own pending status. */
export async function settleStatus(
  github: GitHub,
  status: UnsettledStatus,
  {runUrl, startedAt}: {runUrl: string; startedAt: number},
  signal: AbortSignal
): Promise<void> {
  const listed = await unlessAbsent(
    listAll(
      page => github.rest.repos.getCombinedStatusForRef({...github.repo(signal), ref: status.sha, ...page}),
      body => body.statuses
    )
  )
  const shown = listed?.find(({context}) => context.toLowerCase() === status.context.toLowerCase())
  const isOurPending = shown?.state === 'pending' && (shown.target_url ?? '') === runUrl
  // GitHub gives whole seconds.
  const isRecent = shown && Date.parse(shown.created_at) > startedAt - 1000
  if (isOurPending || !isRecent) await postStatus(github, status, bareOutcome(status), runUrl, signal)
}

async function postStatus(
  github: GitHub,
  {sha, context}: StatusPlace,
  outcome: Outcome,
  runUrl: string,
  signal: AbortSignal
): Promise<void> {
  await github.rest.repos.createCommitStatus({
    ...github.repo(signal),
    ...outcome,
    sha,
    context,
    target_url: runUrl || undefined
  })
}
