import {causeOf, conditionOf, specIdOf, timeOf, valueKey, type Memory, type Status} from '../../../judge/api/index.js'
import type {Condition} from '../../../model/kubernetes.js'
import {shortRevision} from '../../common/git.js'
import {countAttempts, retrying} from '../../common/retries.js'
import {currentCondition} from '../common.js'
import type {SourceArtifact} from '../sources.js'
import type {Kustomization} from './resource.js'

const FAILURES_AFTER_APPLYING = ['PruneFailed', 'HealthCheckFailed']
const FAILURES = ['BuildFailed', 'ReconciliationFailed', ...FAILURES_AFTER_APPLYING]

/** The controller's present or last run at the present spec. */
export interface Reconciliation {
  /** Empty while it has made none. */
  revision: string
  active: boolean
  /** Whether the objects are in place, although the run may not be over or may have failed. */
  hasApplied: boolean
  /** Not for want of a prerequisite, which says nothing of the manifests. */
  failure: Condition | undefined
}

export function latestRun(object: Kustomization): Reconciliation {
  const ready = conditionOf(object, 'Ready')
  const current = (ready?.observedGeneration ?? Infinity) >= (object.metadata.generation ?? 0) ? ready : undefined
  const {status, reason = '', message = ''} = current ?? {}
  const progress = conditionOf(object, 'Reconciling')?.message ?? ''
  // `lastAttemptedRevision` moves only once the path is found, but the progress message names the revision before that.
  const named = status === 'True' ? undefined : / for revision (\S+)/.exec(progress)?.[1]
  const pathIsMissing = reason === 'ArtifactFailed' && message.includes('path not found') && named !== undefined
  const failure = status === 'False' && (FAILURES.includes(reason) || pathIsMissing) ? current : undefined
  const active = status === 'Unknown'
  return {
    revision: current ? (named ?? object.status?.lastAttemptedRevision ?? '') : '',
    active,
    hasApplied: FAILURES_AFTER_APPLYING.includes(reason) || (active && progress.startsWith('Running health checks')),
    failure
  }
}

interface Streak {
  cause: string
  failures: number
  since: number | undefined
}

const STREAK = valueKey<Streak>()

/** Where it stands once a run at this revision has failed; undefined when none has since the last success. */
export function failedRuns(
  object: Kustomization,
  run: Reconciliation,
  artifact: SourceArtifact | undefined,
  memory: Memory
): Status | undefined {
  const id = specIdOf(object, run.revision)
  // A retry wipes the failure from the status.
  let streak = currentCondition(object, 'Ready', 'True') ? undefined : memory.get(STREAK, id)
  if (run.failure) {
    const {lastTransitionTime = ''} = run.failure
    const recorded = recordedFailures(object, run, artifact)
    const since = streak?.since ?? recorded?.since ?? timeOf(lastTransitionTime)
    const seen = countAttempts(`${id} ${since ?? 0}`, lastTransitionTime, memory)
    streak = {cause: causeOf(run.failure), failures: Math.max(seen, recorded?.failures ?? 0), since}
  }
  memory.set(STREAK, id, streak)
  const words = {
    controller: 'Flux',
    what: `${shortRevision(run.revision)} failed`,
    nextStep: 'Mend the cause in a new commit.'
  }
  return streak && retrying({...streak, ...words, id, endless: run.failure !== undefined, active: run.active}, memory)
}

/** The history's count, unless it may take in an earlier commit's failures, or ones with a success between them. */
function recordedFailures(
  {status}: Kustomization,
  run: Reconciliation,
  artifact: SourceArtifact | undefined
): Omit<Streak, 'cause'> | undefined {
  const [newest, previous] = status?.history ?? []
  if (newest?.metadata?.revision !== run.revision || newest.lastReconciledStatus !== run.failure?.reason) {
    return undefined
  }
  const since = timeOf(newest.firstReconciled) ?? 0
  const fetchedAt = timeOf(artifact?.lastUpdateTime) ?? Infinity
  const unbroken = since >= Math.max(fetchedAt, timeOf(previous?.lastReconciled) ?? 0)
  return unbroken ? {failures: newest.totalReconciliations ?? 0, since} : undefined
}
