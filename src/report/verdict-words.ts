import type {Snapshot} from '../model/snapshot.js'
import {passes, worstFirst, type Verdict} from '../model/verdict.js'
import {listSome, shortCommit} from '../model/words.js'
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

const PASSED_UNVERIFIED: Badge = {label: 'Passed unverified', tone: 'doubt'}
// More would make a paragraph of a title. The table of installations has them all.
const MOST_PLACES = 3

export function badgeOf(snapshot: Snapshot): Badge {
  if (snapshot.verdict === 'unverified' && snapshot.allowed) return PASSED_UNVERIFIED
  if (snapshot.verdict !== 'pending') return VERDICTS[snapshot.verdict]
  return {label: snapshot.phase === 'release' ? 'Awaiting the release' : 'Rolling out', tone: 'busy'}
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
  const alike = snapshots.filter(snapshot => badgeOf(snapshot).label === badgeOf(worst).label).length
  return `${alike < snapshots.length ? `${alike} of ` : ''}${snapshots.length} installations`
}

/** What a pass must not be announced without. In a fleet, each says where it holds, unless that is everywhere. */
export function caveatsOf(worst: Snapshot, snapshots: readonly Snapshot[]): string[] {
  if (worst.verdict === 'pending' || !passes(worst.verdict, worst.allowed)) return []
  const all = [...new Set(worstFirst(snapshots).flatMap(({caveats = []}) => caveats))]
  const byPlace = new Map<string, string[]>()
  for (const caveat of all) {
    const places = snapshots.filter(({caveats}) => caveats?.includes(caveat)).map(({installation}) => installation)
    const place = places.length < snapshots.length ? listSome(places, 2) : ''
    byPlace.set(place, [...(byPlace.get(place) ?? []), caveat])
  }
  const placed = [...byPlace].flatMap(([place, caveats]) => (place ? `${place}: ${caveats.join(', ')}` : []))
  const rest = placed.length > MOST_PLACES ? ['more on other installations'] : []
  return [...(byPlace.get('') ?? []), ...placed.slice(0, MOST_PLACES), ...rest]
}

export function caveatWords(caveats: readonly string[]): string {
  return caveats.length > 0 ? `(${caveats.join('; ')})` : ''
}

/** `Rolled out: app-operator 7.5.4 on gazelle (1 of 2 deployments)`. `more` follows the caveats in their brackets. */
export function titleOf(
  worst: Snapshot,
  snapshots: readonly Snapshot[],
  {name, more}: {name?: string; more?: string} = {}
): string {
  const what = joined(': ', [badgeOf(worst).label, subjectOf(worst, name)])
  return joined(' ', [
    joined(' on ', [what, placeOf(worst, snapshots)]),
    caveatWords([...caveatsOf(worst, snapshots), ...(more ? [more] : [])])
  ])
}
