import type {GitHub} from '../github/api.js'
import {isFullSha} from '../github/refs.js'
import {within, type Clock} from '../model/clock.js'
import type {ReleaseReport} from '../model/document.js'
import {endingOf} from '../model/errors.js'
import type {Goal, Request} from '../model/request.js'
import type {Secrets} from '../model/secrets.js'
import {listSome, shortCommit} from '../model/words.js'
import type {WorkflowRun} from '../model/workflow-run.js'
import {mergedCommit, resolveRevision} from './commit.js'
import {ReleaseTracker, type ReleaseOutcome} from './outcome.js'
import type {PollOptions} from './poll.js'
import {waitForCharts} from './publishing.js'
import {waitForTag, WorkflowFailed} from './tagging.js'

export interface ReleaseWaitOptions {
  request: Request
  run: WorkflowRun
  github: GitHub
  clock: Clock
  secrets: Secrets
  signal: AbortSignal
  /** Called whenever something has changed, but not with the final outcome. */
  onProgress(progress: ReleaseOutcome): void
}

/** Adds to the tracker, and returns what it established. */
type ReleaseStep = (options: ReleaseWaitOptions, tracker: ReleaseTracker, polling: PollOptions) => Promise<string>

// How long the look taken at the deadline may run over it.
const LAST_LOOK_MS = 10_000

/** Waits for whatever must exist before a cluster can run it. It never throws, and asks nothing that it need not. */
export async function waitForRelease(options: ReleaseWaitOptions): Promise<ReleaseOutcome> {
  const {request, clock, secrets, signal} = options
  const tracker = new ReleaseTracker(request.goal, knownRelease(options), clock, secrets)
  const steps = stepsFor(request)
  if (steps.length === 0) return tracker.outcome()

  try {
    await within(clock, request.release.timeoutMs + LAST_LOOK_MS, signal, async limit => {
      const polling = startPolling(options, tracker, limit)
      const established: string[] = []
      for (const step of steps) established.push(await step(options, tracker, polling))
      tracker.note({verdict: 'available', reason: established.join('; ')})
    })
  } catch (error) {
    tracker.note(endingOf(error))
    if (error instanceof WorkflowFailed) return {...tracker.outcome(), failedRunUrl: secrets.redact(error.runUrl)}
  }
  return tracker.outcome()
}

/** What the request and the event say of the release, before anything is asked. */
export function unawaitedRelease(options: Pick<ReleaseWaitOptions, 'request' | 'run'>): ReleaseOutcome {
  return {goal: options.request.goal, report: knownRelease(options), timeline: [], warnings: []}
}

function knownRelease({request: {goal, release}, run}: Pick<ReleaseWaitOptions, 'request' | 'run'>): ReleaseReport {
  const taggedCommit = release.tag !== '' && release.tag === run.tag ? run.sha : ''
  const sha = isFullSha(goal.revision) ? goal.revision : taggedCommit
  return {verdict: 'not_applicable', reason: '', repository: run.repository, tag: release.tag, sha, artifacts: []}
}

function stepsFor({goal, release}: Request): ReleaseStep[] {
  if (goal.revision !== '') return isFullSha(goal.revision) ? [] : [findRevision]
  if (goal.charts.length === 0) return []
  return [...(goal.version === '' ? [findVersion] : []), ...(release.chartRepository === '' ? [] : [findCharts])]
}

function startPolling(options: ReleaseWaitOptions, tracker: ReleaseTracker, signal: AbortSignal): PollOptions {
  const {clock} = options
  const {timeoutMs} = options.request.release
  let told = ''
  return {
    clock,
    timeoutMs,
    deadline: clock.now() + timeoutMs,
    cancelled: options.signal,
    signal,
    warn: warning => tracker.warn(warning),
    tell(reason) {
      tracker.note({reason})
      const progress = tracker.outcome()
      const text = JSON.stringify(progress)
      if (text !== told) options.onProgress(progress)
      told = text
    }
  }
}

async function findRevision(
  options: ReleaseWaitOptions,
  tracker: ReleaseTracker,
  polling: PollOptions
): Promise<string> {
  const sha = await resolveRevision(options, tracker.goal.revision, polling)
  tracker.goal = {...tracker.goal, revision: sha}
  tracker.note({sha})
  return `the revision is commit ${shortCommit(sha)}`
}

function findVersion(options: ReleaseWaitOptions, tracker: ReleaseTracker, polling: PollOptions): Promise<string> {
  return tracker.timed('tagging', async () => {
    const {goal} = tracker
    const commit = await mergedCommit(options, options.request.reporting.pullRequest, polling)
    tracker.note({sha: commit})
    const {tag, sha, version, charts} = await waitForTag(options, commit, goal, polling)
    tracker.goal = {...goal, version, charts: chartsOf(goal, charts)}
    tracker.note({tag, sha})
    return `commit ${shortCommit(sha)} is tagged ${tag}`
  })
}

function chartsOf(goal: Goal, tagged: string[]): string[] {
  return goal.chartsNamed || tagged.length === 0 ? goal.charts : tagged
}

function findCharts(options: ReleaseWaitOptions, tracker: ReleaseTracker, polling: PollOptions): Promise<string> {
  return tracker.timed('publishing', async () => {
    const {request, clock, secrets} = options
    const {goal} = tracker
    const repository = {release: request.release, version: goal.version, clock, secrets}
    await waitForCharts(goal, repository, polling, artifacts => tracker.note({artifacts}))
    return `${request.release.chartRepository} has ${listSome(goal.charts)} ${goal.version}`
  })
}
