import type {GitHub} from './api.js'
import {unlessAbsent} from './refs.js'

export interface PullRequest {
  number: number
  headSha: string
  merged: boolean
  /** The merge commit, the squash commit or the last rebased one. Empty until merged. */
  mergeCommitSha: string
}

interface PullRequestReply {
  number: number
  head: {sha: string}
  merged_at?: string | null
  merge_commit_sha?: string | null
}

export async function getPullRequest(github: GitHub, number: number, signal?: AbortSignal): Promise<PullRequest> {
  return toPullRequest(await github.get<PullRequestReply>(`pulls/${number}`, signal))
}

/** The pull request that brought the commit in, by merge, squash or rebase. An open one that holds it does not count. */
export async function pullRequestOf(
  github: GitHub,
  sha: string,
  signal?: AbortSignal
): Promise<PullRequest | undefined> {
  const listed = await unlessAbsent(github.list<PullRequestReply>(`commits/${encodeURIComponent(sha)}/pulls`, signal))
  // Later ones only carried the commit on to another branch.
  const earliestFirst = (listed ?? [])
    .filter(pull => pull.merged_at)
    .sort((a, b) => Date.parse(a.merged_at ?? '') - Date.parse(b.merged_at ?? ''))
    .map(toPullRequest)
  return earliestFirst.find(pull => pull.mergeCommitSha === sha) ?? earliestFirst[0]
}

function toPullRequest(pull: PullRequestReply): PullRequest {
  const merged = Boolean(pull.merged_at)
  // Before the merge, the field holds a test merge that is on no branch.
  const mergeCommitSha = merged ? (pull.merge_commit_sha ?? '') : ''
  return {number: pull.number, headSha: pull.head.sha, merged, mergeCommitSha}
}
