import type {GitHub} from './api.js'
import type {Data, Rest} from './octokit.js'
import {listAll} from './pages.js'
import {unlessAbsent} from './refs.js'

export interface PullRequest {
  number: number
  headSha: string
  merged: boolean
  /** The merge commit, the squash commit or the last rebased one. Empty until merged. */
  mergeCommitSha: string
}

type Listed = Data<Rest['repos']['listPullRequestsAssociatedWithCommit']>[number]

export async function getPullRequest(github: GitHub, number: number, signal?: AbortSignal): Promise<PullRequest> {
  return toPullRequest((await github.rest.pulls.get({...github.repo(signal), pull_number: number})).data)
}

/** The pull request that brought the commit in, by merge, squash or rebase. An open one that holds it does not count. */
export async function pullRequestOf(
  github: GitHub,
  sha: string,
  signal?: AbortSignal
): Promise<PullRequest | undefined> {
  const listed = await unlessAbsent(
    listAll(page =>
      github.rest.repos.listPullRequestsAssociatedWithCommit({...github.repo(signal), commit_sha: sha, ...page})
    )
  )
  // Later ones only carried the commit on to another branch.
  const earliestFirst = (listed ?? [])
    .filter(pull => pull.merged_at)
    .sort((a, b) => Date.parse(a.merged_at ?? '') - Date.parse(b.merged_at ?? ''))
    .map(toPullRequest)
  return earliestFirst.find(pull => pull.mergeCommitSha === sha) ?? earliestFirst[0]
}

function toPullRequest(pull: Listed | Data<Rest['pulls']['get']>): PullRequest {
  const merged = Boolean(pull.merged_at)
  // Before the merge, the field holds a test merge that is on no branch.
  const mergeCommitSha = merged ? (pull.merge_commit_sha ?? '') : ''
  return {number: pull.number, headSha: pull.head.sha, merged, mergeCommitSha}
}
