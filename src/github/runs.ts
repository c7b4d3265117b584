import type {GitHub} from './api.js'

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

interface RunReply {
  id: number
  workflow_id: number
  name?: string | null
  event: string
  status: string | null
  conclusion: string | null
  html_url: string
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
