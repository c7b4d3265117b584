// Whose word stands when several waits report under one name.
import {RESULTS, type Signature} from './signature.js'

// A workflow that was renamed or removed never takes its red back.
const RED_STANDS_MS = 24 * 3_600_000

export function rankOf({result}: Signature): number {
  return RESULTS.indexOf(result)
}

export function isRed({result}: Signature): boolean {
  return result === 'failure' || result === 'error'
}

export function awaitSame(a: Signature, b: Signature): boolean {
  return a.asked === b.asked && a.cluster === b.cluster
}

/**
 * The waits that nothing has replaced, worst first. `all` holds each wait once, in the order of their first reports.
 * `complete` says that no wait of an earlier attempt is missing from it.
 */
export function standing(all: readonly Signature[], complete = true): Signature[] {
  const isReplaced = (earlier: Signature, place: number): boolean =>
    all.some((later, index) => outdates(later, earlier) || repeats(later, earlier, index > place))
  const left = new Set(all.filter((wait, place) => !isReplaced(wait, place)).sort((a, b) => rankOf(a) - rankOf(b)))

  // GitHub does not tell an action which leg of a matrix it is, so each rerun takes the place of one wait like it.
  const takePlace = (rerun: Signature, isLike: (earlier: Signature) => boolean): boolean => {
    const found = [...left].find(one => isSameJob(one, rerun) && one.attempt < rerun.attempt && isLike(one))
    return found !== undefined && left.delete(found)
  }
  for (const attempt of [...new Set(all.map(wait => wait.attempt))].sort((a, b) => a - b)) {
    const reruns = [...left].filter(wait => wait.attempt === attempt)
    const unmatched = reruns.filter(rerun => !takePlace(rerun, earlier => awaitSame(earlier, rerun)))
    // Its cluster was made anew, or what kept it from reaching one has been corrected.
    for (const rerun of complete ? unmatched : []) {
      takePlace(rerun, earlier => earlier.asked === rerun.asked || earlier.result !== 'failure')
    }
  }
  return [...left]
}

/** A newer run replaces an older one, but for the recent red of another workflow that awaited something else. */
export function outdates(later: Signature, earlier: Signature): boolean {
  if (earlier.job === '') return later.job !== '' && later.run >= earlier.run
  if (later.run <= earlier.run) return false
  if (!isRed(earlier) || later.job === '' || later.workflow === earlier.workflow) return true
  return awaitSame(later, earlier) || later.startedAt - earlier.endedAt >= RED_STANDS_MS
}

/** A further step of one job that awaits the same again. Legs differ from it in their runners, or overlap in time. */
function repeats(later: Signature, earlier: Signature, reportedLater: boolean): boolean {
  const isSameRunner = isSameJob(later, earlier) && later.attempt === earlier.attempt && later.runner === earlier.runner
  const follows = later.startedAt >= earlier.endedAt && (later.endedAt > earlier.startedAt || reportedLater)
  return later !== earlier && isSameRunner && awaitSame(later, earlier) && follows
}

function isSameJob(a: Signature, b: Signature): boolean {
  return a.run === b.run && a.job === b.job
}
