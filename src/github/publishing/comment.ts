import {isPending} from '../../model/snapshot.js'
import type {GitHub} from '../api.js'
import {failedAs, unless} from '../errors.js'
import {markerOf, stampOf} from './identity.js'
import {bareEndingOf, bareOutcome} from './outcome.js'
import {findMarkedComments, type Comment} from './own-comments.js'
import {worstEnding, type Scene} from './scene.js'
import {Ledger, NEVER, NOW, type CommentPlace, type Report, type UnsettledComment} from './task.js'

// Each edit puts the next further off. An hour of constant change takes 23, which leaves twelve jobs room for their
// statuses and deployments within GitHub's 500 writes an hour.
const FIRST_PAUSE_MS = 30_000
const PAUSE_GROWTH = 1.15
const LONGEST_PAUSE_MS = 300_000
// A comment posted before the clusters have answered would stay blank for the whole first pause.
const FIRST_LOOK_MS = 2_000

/** The step's comment on one pull request. */
export class CommentReport implements Report {
  readonly feature = 'comment'
  readonly ledger = new Ledger(() => this.scene.save())
  /** A pull request that has stopped being the target gets the final report, if it got any. */
  isTarget = true
  url = ''
  /** Null when there is known to be no comment, undefined when we have to look. */
  private id: number | null | undefined
  private doubtful: Comment[] = []
  private shown = {snapshots: '', body: ''}
  private nextEditAt = NOW
  private pauseMs = FIRST_PAUSE_MS

  constructor(
    private readonly scene: Scene,
    private readonly place: CommentPlace
  ) {}

  dueAt(): number {
    const {snapshots, endedAt, github} = this.scene
    if (endedAt !== undefined) return !this.ledger.settled && (this.isTarget || this.ledger.open) ? NOW : NEVER
    if (!this.isTarget || !snapshots.some(isPending)) return NEVER
    if (github.clock.now() < this.nextEditAt) return this.nextEditAt
    const unseen = snapshots.find(snapshot => isPending(snapshot) && snapshot.reason === '')
    if (unseen && !this.url) return Date.parse(unseen.startedAt) + FIRST_LOOK_MS
    // A rendering shows elapsed time; snapshots change only when the rollout does.
    return JSON.stringify(snapshots) === this.shown.snapshots ? NEVER : NOW
  }

  async run(signal: AbortSignal): Promise<void> {
    const {github, render, waitId} = this.scene
    if (this.id === undefined) {
      const {own, doubtful} = await findMarkedComments(github, this.place, signal)
      this.id = own[0]?.id ?? null
      this.doubtful = doubtful
    }
    const {snapshots, endedAt} = this.scene
    const final = endedAt !== undefined
    const body = compose(this.place, stampOf(waitId, final ? 'ended' : 'waiting'), render.comment(snapshots))
    const unchanged = body === this.shown.body
    try {
      if (!unchanged) await this.ledger.write(final, () => this.put(body, signal))
      this.shown = {snapshots: JSON.stringify(snapshots), body}
    } finally {
      // The first comment is not held back by a try that failed.
      if (this.url) this.nextEditAt = github.clock.now() + this.pauseMs
      if (!unchanged) this.pauseMs = Math.min(this.pauseMs * PAUSE_GROWTH, LONGEST_PAUSE_MS)
    }
  }

  unsettled(): UnsettledComment | undefined {
    if (!this.ledger.needsPostStep) return undefined
    return {kind: 'comment', ...this.place, ...bareEndingOf(worstEnding(this.scene))}
  }

  private async put(body: string, signal: AbortSignal): Promise<void> {
    const {github} = this.scene
    let comment = this.id ? await edit(github, this.id, body, signal) : undefined
    if (!comment) {
      // If the answer is lost the comment may exist all the same, so the next try must look first.
      this.id = undefined
      const fields = {...github.repo(signal), issue_number: this.place.pullRequest, body}
      comment = (await github.rest.issues.createComment(fields)).data
      // The new comment's author shows which earlier ones were ours. One that stays is no reason to post again.
      const author = comment.user?.login
      const superseded = this.doubtful.filter(({user}) => user?.login === author)
      await Promise.allSettled(superseded.map(({id}) => remove(github, id, signal)))
    }
    this.id = comment.id
    this.url = comment.html_url
  }
}

/** Ends this wait's "waiting" comment and removes its duplicates. What another wait wrote since stays. */
export async function settleComment(
  github: GitHub,
  unsettled: UnsettledComment,
  {runUrl, waitId}: {runUrl: string; waitId: string},
  signal: AbortSignal
): Promise<void> {
  const [waiting, ended] = [stampOf(waitId, 'waiting'), stampOf(waitId, 'ended')]
  const {own} = await findMarkedComments(github, unsettled, signal)
  const ours = own.filter(({body}) => body?.includes(waiting) || body?.includes(ended))
  const kept = ours.find(({body}) => body?.includes(ended)) ?? ours[0]
  if (kept?.body?.includes(waiting)) {
    const text = `**${bareOutcome(unsettled).description}.**${runUrl && ` See [the run](${runUrl}).`}`
    await edit(github, kept.id, compose(unsettled, ended, text), signal)
  }
  for (const {id} of ours.filter(comment => comment !== kept)) await remove(github, id, signal)
}

function compose({identity}: CommentPlace, stamp: string, text: string): string {
  return `${markerOf(identity)}\n${stamp}\n${text}`
}

/** Undefined when somebody has deleted the comment. */
async function edit(github: GitHub, id: number, body: string, signal: AbortSignal): Promise<Comment | undefined> {
  const editing = github.rest.issues.updateComment({...github.repo(signal), comment_id: id, body})
  return (await unless(editing, error => failedAs(error, 'not_found')))?.data
}

async function remove(github: GitHub, id: number, signal: AbortSignal): Promise<void> {
  await github.rest.issues.deleteComment({...github.repo(signal), comment_id: id})
}
