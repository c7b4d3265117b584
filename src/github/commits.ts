import {encodePath, type GitHub} from './api.js'
import {isFullSha, isRefName, unlessAbsent} from './refs.js'

// A commit that GitHub does not know may be on its way, and a branch moves.
const CHANGEABLE_ANSWER_MS = 30_000

interface Comparison {
  contains: Promise<boolean>
  expiresAt: number
  /** Whose request it is. */
  signal: AbortSignal | undefined
}

const comparisons = new WeakMap<GitHub, Map<string, Comparison>>()

/** The full SHA of a branch, a tag or an abbreviated commit. */
export async function resolveCommit(github: GitHub, ref: string, signal?: AbortSignal): Promise<string | undefined> {
  if (!isRefName(ref)) return undefined
  return (await unlessAbsent(github.get<{sha: string}>(`commits/${encodePath(ref)}?per_page=1`, signal)))?.sha
}

/** Whether `commit` is `ancestor` or descends from it. Callers share one request; an unknown commit contains nothing. */
export async function commitContains(
  github: GitHub,
  pair: {commit: string; ancestor: string},
  signal?: AbortSignal
): Promise<boolean> {
  const {commit, ancestor} = pair
  if (!isRefName(commit) || !isRefName(ancestor)) return false
  if (commit === ancestor) return true
  const known = comparisons.get(github) ?? new Map<string, Comparison>()
  comparisons.set(github, known)
  const path = `compare/${encodePath(ancestor)}...${encodePath(commit)}?per_page=1`
  let comparison = known.get(path)
  if (!comparison || comparison.expiresAt <= github.clock.now()) {
    comparison = compare(github, path, isFullSha(commit) && isFullSha(ancestor), signal)
    known.set(path, comparison)
  }
  try {
    return await comparison.contains
  } catch (error) {
    comparison.expiresAt = -Infinity
    // Another caller's giving up is not this one's failure.
    if (comparison.signal?.aborted && !signal?.aborted) return commitContains(github, pair, signal)
    throw error
  }
}

function compare(github: GitHub, path: string, immutable: boolean, signal: AbortSignal | undefined): Comparison {
  const contains = unlessAbsent(github.get<{status: string}>(path, signal)).then(answer => {
    if (!answer || !immutable) comparison.expiresAt = github.clock.now() + CHANGEABLE_ANSWER_MS
    return answer?.status === 'ahead' || answer?.status === 'identical'
  })
  const comparison: Comparison = {contains, expiresAt: Infinity, signal}
  return comparison
}
