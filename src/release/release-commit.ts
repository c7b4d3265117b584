import type {GitHub} from '../github/api.js'
import {pullRequestOf} from '../github/pull-requests.js'
import {optional} from './ask-github.js'

// A release commit follows the merge within minutes, so it is among the newest.
const NEWEST_COMMITS = 30

/**
 * The commit right after this one on the default branch, unless a pull request brought it. Tools such as
 * semantic-release push the version bump as a commit of its own, and tag that.
 */
export async function releaseCommitAfter(
  github: GitHub,
  sha: string,
  signal: AbortSignal
): Promise<string | undefined> {
  const newest = await optional(
    github,
    github.rest.repos.listCommits({...github.repo(signal), per_page: NEWEST_COMMITS})
  )
  const next = newest?.data.find(({parents}) => parents.length === 1 && parents[0]?.sha === sha)
  if (!next) return undefined
  const isPushed = pullRequestOf(github, next.sha, signal).then(pull => pull === undefined)
  return (await optional(github, isPushed)) ? next.sha : undefined
}
