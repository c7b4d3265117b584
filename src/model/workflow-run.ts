/** The workflow run we are part of, and what its event says. Outside GitHub Actions most of it is empty. */
export interface WorkflowRun {
  apiUrl: string
  serverUrl: string
  /** `owner/name`. */
  repository: string
  runId: number | undefined
  /** The run's page. */
  url: string
  eventName: string
  /** The commit that the event is about: a merged PR's merge commit, a `workflow_run`'s head, else `GITHUB_SHA`. */
  sha: string
  /** The tag of a `release` or tag-push event. */
  tag: string
  pullRequest: {number: number; headSha: string; merged: boolean} | undefined
}
