import type {GitHub} from './api.js'
import {unlessAbsent} from './refs.js'

export interface PullRequest {
  number: number
  headSha: string
  merged: boolean
  /** The merge commit, the squash commit or the last rebased one. Empty until merged. */
  mergeCommitSha: string
}

export interface RunOfWorkflow {
  id: number
  workflowId: number
  name: string
  event: string
  status: string
  /** Empty until the run has completed. */
  conclusion: string
  url: string
}

interface PullRequestReply {
  number: number
  head: {sha: string}
  merged_at?: string | null
  merge_commit_sha?: string | null
}

interface RunReply {
  id: number
  workflow_id: number
  name?: string | null
  event: string
  status: string | null
  conclusion: string | null
  html_url: string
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

/** Newest first. It needs `actions: read`. */
export async function workflowRunsAt(github: GitHub, sha: string, signal?: AbortSignal): Promise<RunOfWorkflow[]> {
  const path = `actions/runs?head_sha=${encodeURIComponent(sha)}&exclude_pull_requests=true`
  return (await github.list<RunReply>(path, signal, 'workflow_runs')).map(run => ({
    id: run.id,
    workflowId: run.workflow_id,
    name: run.name ?? '',
    event: run.event,
    status: run.status ?? '',
    conclusion: run.conclusion ?? '',
    url: run.html_url
  }))
}

function toPullRequest(pull: PullRequestReply): PullRequest {
  const merged = Boolean(pull.merged_at)
  // Before the merge, the field holds a test merge that is on no branch.
  const mergeCommitSha = merged ? (pull.merge_commit_sha ?? '') : ''
  return {number: pull.number, headSha: pull.head.sha, merged, mergeCommitSha}
}
