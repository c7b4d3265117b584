import type {Condition} from '../../../model/kubernetes.js'
import {count} from '../../../model/words.js'
import {causeOf, conditionOf, timeOf} from '../../objects.js'
import type {View} from '../../view.js'
import {currentCondition} from '../flux/common.js'
import type {Source} from '../flux/sources.js'
import {shortRevision} from '../git.js'
import {deploying, type Standing} from '../kind.js'
import {countSightings, retriedEnough} from '../retries.js'
import type {Kustomization} from './resource.js'

const FAILURES_AFTER_APPLYING = ['PruneFailed', 'HealthCheckFailed']
const FAILURES = ['BuildFailed', 'ReconciliationFailed', ...FAILURES_AFTER_APPLYING]

/** The controller's present or last run at the present spec. */
export interface Run {
  /** Empty while it has made none. */
  revision: string
  active: boolean
  /** Whether the objects are in place, although the run may not be over or may have failed. */
  hasApplied: boolean
  /** Not for want of a prerequisite, which says nothing of the manifests. */
  failure: Condition | undefined
}

export function latestRun(object: Kustomization): Run {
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

/** Where it stands once a run at this revision has failed; undefined when none has since the last success. */
export function failedRuns(object: Kustomization, run: Run, source: Source, view: View): Standing | undefined {
  const attempt = `${object.metadata.uid ?? ''} ${object.metadata.generation ?? 0} ${run.revision}`
  const fact = `failed runs of ${attempt}`
  if (currentCondition(object, 'Ready', 'True')) view.remember(fact, undefined)
  // A retry wipes the failure from the status.
  let streak = view.recall(fact) as Streak | undefined
  if (run.failure) {
    const {lastTransitionTime = ''} = run.failure
    const recorded = recordedFailures(object, run, source)
    const since = streak?.since ?? recorded?.since ?? timeOf(lastTransitionTime)
    const seen = countSightings(view, `${fact} since ${since ?? 0}`, lastTransitionTime)
    streak = {cause: causeOf(run.failure), failures: Math.max(seen, recorded?.failures ?? 0), since}
    view.remember(fact, streak)
  }
  if (!streak) return undefined

  const what = `${shortRevision(run.revision)} failed`
  const nextStep = 'Mend the cause in a new commit.'
  if (retriedEnough(view, attempt, streak.failures, streak.since) && run.failure) {
    const how = `${count(streak.failures, 'failure')} in a row, and Flux would retry for ever`
    return {state: 'failed', message: `${what} (${how}): ${streak.cause}`, nextStep}
  }
  const next = run.active ? 'Flux is trying again' : 'Flux has not given up'
  return {...deploying(`${what}; ${next}: ${streak.cause}`, nextStep), attemptFailed: true}
}

/** The history's count, unless it may take in an earlier commit's failures, or ones with a success between them. */
function recordedFailures({status}: Kustomization, run: Run, source: Source): Omit<Streak, 'cause'> | undefined {
  const [newest, previous] = status?.history ?? []
  if (newest?.metadata?.revision !== run.revision || newest.lastReconciledStatus !== run.failure?.reason) {
    return undefined
  }
  const since = timeOf(newest.firstReconciled) ?? 0
  const fetchedAt = timeOf(source.status?.artifact?.lastUpdateTime) ?? Infinity
  const unbroken = since >= Math.max(fetchedAt, timeOf(previous?.lastReconciled) ?? 0)
  return unbroken ? {failures: newest.totalReconciliations ?? 0, since} : undefined
}
