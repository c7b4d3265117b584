import {pullRequestOf} from '../github/pull-requests.js'
import {workflowRunsAt, type RunOfWorkflow} from '../github/runs.js'
import {optional} from './ask-github.js'
import type {GitHubRepository} from './commit.js'

// A schedule, a comment or Dependabot also starts runs on a branch's newest commit, but not because of it.
const EVENTS_OF_A_MERGE = new Set([
  'push',
  'pull_request',
  'pull_request_target',
  'workflow_run',
  'workflow_dispatch',
  'repository_dispatch',
  'check_run',
  'check_suite',
  'status',
  'create',
  'release'
])
const HARMLESS_CONCLUSIONS = ['success', 'skipped', 'neutral']

export function isUnfinished(run: RunOfWorkflow): boolean {
  return run.status !== 'completed'
}

export function hasFailed(run: RunOfWorkflow): boolean {
  return !isUnfinished(run) && !HARMLESS_CONCLUSIONS.includes(run.conclusion)
}

/** The workflow runs that might tag a commit: all that its merge started, except those of our own workflow. */
export class OtherWorkflows {
  private origins: {ownWorkflow: number | undefined; headSha: string} | undefined
  private readonly seenUnfinished = new Set<number>()

  constructor(
    private readonly repository: GitHubRepository,
    private readonly sha: string,
    private readonly signal: AbortSignal
  ) {}

  /** Newest first. Undefined without permission to see them. */
  async runs(): Promise<RunOfWorkflow[] | undefined> {
    const ofCommit = await this.runsAt(this.sha)
    if (!ofCommit) return undefined
    this.origins ??= {ownWorkflow: await this.ownWorkflow(ofCommit), headSha: await this.headSha()}
    const {ownWorkflow, headSha} = this.origins

    // A workflow on `pull_request: closed` is listed under the head, among old checks that no longer matter.
    const ofHead = headSha === '' || headSha === this.sha ? [] : ((await this.runsAt(headSha)) ?? [])
    for (const run of ofHead.filter(isUnfinished)) this.seenUnfinished.add(run.id)

    const all = [...ofCommit, ...ofHead.filter(run => this.seenUnfinished.has(run.id))]
    const own = ownWorkflow ?? all.find(run => run.id === this.repository.run.runId)?.workflowId
    const others = all.filter(run => run.workflowId !== own && EVENTS_OF_A_MERGE.has(run.event))
    // A newer run of a workflow, such as one started by hand after a failure, stands for the older ones.
    const isSuperseded = (run: RunOfWorkflow): boolean =>
      others.some(other => other.workflowId === run.workflowId && other.id > run.id && other.conclusion !== 'skipped')
    return others.filter(run => isUnfinished(run) || !isSuperseded(run))
  }

  private runsAt(sha: string): Promise<RunOfWorkflow[] | undefined> {
    const {github} = this.repository
    return optional(github, workflowRunsAt(github, sha, this.signal))
  }

  private async ownWorkflow(listed: readonly RunOfWorkflow[]): Promise<number | undefined> {
    const {github, run} = this.repository
    const own = listed.find(({id}) => id === run.runId)
    if (own || run.runId === undefined) return own?.workflowId
    const asking = github.rest.actions.getWorkflowRun({...github.repo(this.signal), run_id: run.runId})
    return (await optional(github, asking))?.data.workflow_id
  }

  private async headSha(): Promise<string> {
    const {github, run} = this.repository
    if (run.pullRequest?.merged && run.sha === this.sha) return run.pullRequest.headSha
    return (await optional(github, pullRequestOf(github, this.sha, this.signal)))?.headSha ?? ''
  }
}
