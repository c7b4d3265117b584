import type {GitHub} from './api.js'
import {listAll} from './pages.js'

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

/** Newest first. It needs `actions: read`. */
export async function workflowRunsAt(github: GitHub, sha: string, signal?: AbortSignal): Promise<RunOfWorkflow[]> {
  const filter = {...github.repo(signal), head_sha: sha, exclude_pull_requests: true}
  const runs = await listAll(
    page => github.rest.actions.listWorkflowRunsForRepo({...filter, ...page}),
    body => body.workflow_runs
  )
  return runs.map(run => ({
    id: run.id,
    workflowId: run.workflow_id,
    name: run.name ?? '',
    event: run.event,
    status: run.status ?? '',
    conclusion: run.conclusion ?? '',
    url: run.html_url
  }))
}
