import type {GitHub} from '../github/api.js'
import {resolveInstallations, type Installation, type Surroundings} from '../kube/connect.js'
import type {Listener, RolloutDocument, Snapshot} from '../model/document.js'
import {endingOf} from '../model/errors.js'
import type {Request} from '../model/request.js'
import type {Ending} from '../model/verdict.js'
import type {WorkflowRun} from '../model/workflow-run.js'
import {waitForRelease, type ReleaseOutcome} from '../release/release-wait.js'
import {waitForRollout} from '../wait/loop.js'
import type {PodLog} from '../wait/pod-logs.js'
import {askGitHubAboutAncestry} from './ancestry.js'
import {finalDocument, NO_PROGRESS, pendingDocument, type Place, type Preamble} from './documents.js'

export type {PodLog}

export interface EngineOptions extends Omit<Surroundings, 'warn'> {
  request: Request
  run: WorkflowRun
  github: GitHub
  /** Aborts when the job is cancelled. */
  signal: AbortSignal
  listener: Listener
  onPodLog: (installation: string, log: PodLog) => void
}

/** The release wait, then every cluster's at once. All that it hands out is redacted, and it never throws. */
export async function runWait(options: EngineOptions): Promise<RolloutDocument[]> {
  const {request, run, github, clock, secrets, signal, listener} = options
  const startedAt = clock.now()
  const warnings: string[] = []
  let installations: Installation[]
  try {
    // First, so that a bad kubeconfig does not show only after an hour's wait for the release.
    installations = resolveInstallations(request.access, {...options, warn: warning => warnings.push(warning)})
  } catch (error) {
    return refuse(options, endingOf(error))
  }

  const preambleOf = (outcome: ReleaseOutcome): Preamble => ({
    ...outcome,
    startedAt,
    warnings: [...warnings, ...outcome.warnings]
  })
  const onProgress = (outcome: ReleaseOutcome): void => {
    const progress = {...NO_PROGRESS, reason: outcome.report.reason}
    listener(
      installations.map(place => secrets.redactAll(pendingDocument(preambleOf(outcome), place, progress, 'release')))
    )
  }
  const outcome = await waitForRelease({request, run, github, clock, secrets, signal, onProgress})
  const {verdict, reason} = outcome.report
  if (verdict === 'available' || verdict === 'not_applicable')
    return waitOnAll(installations, () => preambleOf(outcome), options)
  const result = {...NO_PROGRESS, verdict, reason}
  return installations.map(place => secrets.redactAll(finalDocument(preambleOf(outcome), place, result, clock.now())))
}

function waitOnAll(
  installations: readonly Installation[],
  preamble: () => Preamble,
  options: EngineOptions
): Promise<RolloutDocument[]> {
  const {github, clock, secrets, signal, listener} = options
  const {goal} = preamble()
  let snapshots: readonly Snapshot[] = installations.map(place =>
    secrets.redactAll(pendingDocument(preamble(), place, NO_PROGRESS, 'cluster'))
  )
  listener(snapshots)

  let waiting = installations.length
  return Promise.all(
    installations.map(async (installation, index) => {
      const show = <T extends Snapshot>(snapshot: T): T => {
        const redacted = secrets.redactAll(snapshot)
        snapshots = snapshots.with(index, redacted)
        // The last ending is for the caller to report.
        if (waiting > 0) listener(snapshots)
        return redacted
      }
      const cluster = installation.open()
      const result = await waitForRollout({
        cluster,
        goal,
        clock,
        signal,
        askAncestry: askGitHubAboutAncestry(github, goal.revision),
        onProgress: progress => show(pendingDocument(preamble(), installation, progress, 'cluster')),
        onPodLog: log => options.onPodLog(installation.name, secrets.redactAll(log))
      })
      cluster.close()
      waiting--
      return show(finalDocument(preamble(), installation, result, clock.now()))
    })
  )
}

/** The documents of a run that ends before anything is waited for. */
export function refuse(
  options: Pick<EngineOptions, 'request' | 'run' | 'clock' | 'secrets'>,
  ending: Ending
): RolloutDocument[] {
  const {request, run, clock, secrets} = options
  const {installations, context} = request.access
  const report = {
    verdict: 'not_applicable' as const,
    reason: '',
    repository: run.repository,
    tag: request.release.tag,
    sha: '',
    artifacts: []
  }
  const preamble = {startedAt: clock.now(), goal: request.goal, report, timeline: [], warnings: []}
  const places = (installations.length > 0 ? installations : [context]).map((name): Place => ({name, context}))
  return places.map(place =>
    secrets.redactAll(finalDocument(preamble, place, {...NO_PROGRESS, ...ending}, clock.now()))
  )
}
