import type {Snapshot} from '../model/snapshot.js'
import {passes, VERDICTS_WORST_FIRST, type Verdict} from '../model/verdict.js'
import {shortCommit} from '../model/words.js'
import {joined} from './text.js'

/** How a state feels, which decides its icon and its colour. */
export type Tone = 'good' | 'busy' | 'held' | 'doubt' | 'bad'

/** How a verdict or a state is shown. */
export interface Badge {
  label: string
  tone: Tone
}

const VERDICTS: Record<Verdict, Badge> = {
  rolled_out: {label: 'Rolled out', tone: 'good'},
  paused: {label: 'Paused', tone: 'held'},
  rollout_failed: {label: 'Rollout failed', tone: 'bad'},
  ci_failed: {label: 'Release build failed', tone: 'bad'},
  timeout: {label: 'Timed out', tone: 'bad'},
  not_applicable: {label: 'Not deployed', tone: 'bad'},
  unverified: {label: 'Unverified', tone: 'doubt'},
  no_release: {label: 'No release', tone: 'bad'},
  usage: {label: 'Setup error', tone: 'doubt'},
  auth_required: {label: 'Credentials refused', tone: 'doubt'},
  remote_error: {label: 'Could not tell', tone: 'doubt'},
  cancelled: {label: 'Cancelled', tone: 'doubt'}
}

export function badgeOf(snapshot: Snapshot): Badge {
  if (snapshot.verdict !== 'pending') return VERDICTS[snapshot.verdict]
  return {label: snapshot.phase === 'release' ? 'Awaiting the release' : 'Rolling out', tone: 'busy'}
}

// What is still waited on is better than any failure and worse than any pass.
const WORST_FIRST: readonly Snapshot['verdict'][] = [
  ...VERDICTS_WORST_FIRST.filter(verdict => !passes(verdict)),
  'pending',
  ...VERDICTS_WORST_FIRST.filter(passes)
]

export function worstFirst<T extends Snapshot>(snapshots: readonly T[]): T[] {
  return snapshots.toSorted((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict))
}

/** `Timed out on 1, rolled out on 11`. Empty when all stand alike, since the title then says it. */
export function tally(snapshots: readonly Snapshot[]): string {
  const labels = worstFirst(snapshots).map(snapshot => badgeOf(snapshot).label)
  if (new Set(labels).size < 2) return ''
  return [...new Set(labels)]
    .map(
      (label, index) =>
        `${index > 0 ? label.toLowerCase() : label} on ${labels.filter(other => other === label).length}`
    )
    .join(', ')
}

/** The version or the commit that is awaited. Empty when only workloads are. */
export function targetOf(snapshot: Snapshot): string {
  return snapshot.version || shortCommit(snapshot.revision)
}

/** `app-operator 7.5.4`. */
export function subjectOf(snapshot: Snapshot, name = snapshot.charts.join(', ')): string {
  return joined(' ', [name, targetOf(snapshot)])
}

/** `gazelle`, `12 installations`, or `2 of 12 installations` when the others stand better than the worst. */
function placeOf(worst: Snapshot, snapshots: readonly Snapshot[]): string {
  if (snapshots.length === 1) return worst.installation
  const alike = snapshots.filter(snapshot => snapshot.verdict === worst.verdict).length
  return `${alike < snapshots.length ? `${alike} of ` : ''}${snapshots.length} installations`
}

/** `Rolled out: app-operator 7.5.4 on gazelle`. */
export function titleOf(worst: Snapshot, snapshots: readonly Snapshot[], name?: string): string {
  const what = joined(': ', [badgeOf(worst).label, subjectOf(worst, name)])
  return joined(' on ', [what, placeOf(worst, snapshots)])
}
