import {
  causeOf,
  conditionOf,
  DEPLOYED,
  deploying,
  flagKey,
  generationIsObserved,
  idOf,
  nameOf,
  specIdOf,
  valueKey
} from '../../../judge/api/index.js'
import type {Context, Memory, Release, Status} from '../../../judge/api/index.js'
import type {Desired} from '../../common/desired.js'
import {shortRevision} from '../../common/git.js'
import {currentCondition, requestOnceIdle, suspension} from '../common.js'
import type {SourceArtifact} from '../sources.js'
import {kustomizations, type Kustomization} from './resource.js'
import {failedRuns, latestRun, type Reconciliation} from './run.js'

const AT_REST = flagKey()
const UNHEALTHY = valueKey<string>()

/** Where a Kustomization stands whose source has what it needs. Throws Unavailable. */
export function computeStatus(
  object: Kustomization,
  desired: Desired,
  artifact: SourceArtifact | undefined,
  context: Context
): Status {
  const stalled = currentCondition(object, 'Stalled', 'True')
  if (stalled) {
    return {state: 'failed', message: `Flux has stopped: ${causeOf(stalled)}`, nextStep: 'Correct the Kustomization.'}
  }
  if (object.spec.suspend) return whileSuspended(object, desired)

  const run = latestRun(object)
  const later = desired.later(run.revision)
  const isAwaited = desired.accepts(run.revision) && later === undefined
  const failure = isAwaited ? failedRuns(object, run, artifact, context.memory) : undefined
  if (failure) return failure
  const own = hasApplied(object, desired)
    ? onceApplied(object, run, context)
    : underWay(object, run, desired, artifact, context)
  return {...own, later}
}

export function whatIsLive(object: Kustomization, desired: Desired): Release['live'] {
  if (hasApplied(object, desired)) return 'desired'
  const run = latestRun(object)
  if (!desired.accepts(run.revision)) return 'previous'
  if (run.hasApplied) return 'desired'
  return run.active || run.failure?.reason === 'ReconciliationFailed' ? 'applying' : 'previous'
}

/** Ready comes one write before the revision and the inventory, and `observedGeneration` with those. */
function hasApplied(object: Kustomization, desired: Desired): boolean {
  const {lastAppliedRevision: applied, lastAttemptedRevision: attempted = applied} = object.status ?? {}
  // Suspending is itself a change of spec, which the status never catches up with.
  const atPresentSpec = generationIsObserved(object) || object.spec.suspend === true
  return atPresentSpec && desired.accepts(applied) && desired.accepts(attempted)
}

function whileSuspended(object: Kustomization, desired: Desired): Status {
  const isDone = hasApplied(object, desired) && conditionOf(object, 'Ready')?.status === 'True'
  if (!isDone) return suspension(object)
  return {...DEPLOYED, later: desired.later(object.status?.lastAppliedRevision)}
}

function onceApplied(object: Kustomization, run: Reconciliation, {memory, remarks}: Context): Status {
  const ready = conditionOf(object, 'Ready')
  // Every run, even an idle one, makes Ready unknown. That neither gives a green nor takes one away.
  const isAtRest = ready !== undefined && ready.status !== 'Unknown'
  if (!memory.seen(AT_REST, specIdOf(object, object.status?.lastAppliedRevision), isAtRest)) {
    return deploying(`has applied ${applied(object)}, but Flux is at work on it again`)
  }
  const doubt = doubtOfHealth(object, run, memory)
  if (doubt) {
    const nextStep = 'Mend the cause in a new commit.'
    return {...DEPLOYED, unhealthy: {message: `has applied ${applied(object)}, but ${doubt}`, nextStep, failing: false}}
  }
  // What is left stopped a later run before it changed anything, or left objects that are judged by their own status.
  if (ready?.status === 'False') {
    const why = run.failure ? `, because ${shortRevision(run.revision)} failed` : ''
    const name = nameOf(object)
    remarks.warn(`${name} has applied ${applied(object)} but is not Ready${why}: ${causeOf(ready)}`)
  }
  return DEPLOYED
}

/** Set from a run that left the objects unhealthy, or changed them where we cannot look, until one succeeds. */
function doubtOfHealth(object: Kustomization, {failure, revision}: Reconciliation, memory: Memory): string | undefined {
  const mayHaveApplied = failure?.reason === 'ReconciliationFailed' || failure?.reason === 'PruneFailed'
  // A retry wipes the failure from the status.
  let doubt = conditionOf(object, 'Ready')?.status === 'True' ? undefined : memory.get(UNHEALTHY, idOf(object))
  if (failure?.reason === 'HealthCheckFailed' || (mayHaveApplied && object.spec.kubeConfig)) {
    doubt = `its run of ${shortRevision(revision)} failed: ${causeOf(failure)}`
  }
  memory.set(UNHEALTHY, idOf(object), doubt)
  return doubt
}

function underWay(
  object: Kustomization,
  run: Reconciliation,
  desired: Desired,
  artifact: SourceArtifact | undefined,
  context: Context
): Status {
  const ready = conditionOf(object, 'Ready')
  if (desired.accepts(run.revision)) {
    const revision = shortRevision(run.revision)
    if (run.failure) return deploying(`the later commit ${revision} failed: ${causeOf(run.failure)}`)
    if (ready?.status === 'False') return deploying(`cannot apply ${revision} yet: ${causeOf(ready)}`)
    return deploying(run.hasApplied ? `Flux is checking the health of ${revision}` : `Flux is applying ${revision}`)
  }
  if (ready?.status !== 'Unknown') requestOnceIdle(kustomizations, object, context)
  const fetched = `${shortRevision(artifact?.revision)} is fetched`
  if (run.active) return deploying(`${fetched}, but Flux is still at work on ${shortRevision(run.revision)}`)
  const blocked = !run.failure && currentCondition(object, 'Ready', 'False')
  return deploying(`${fetched}, but ${blocked ? causeOf(blocked) : 'Flux has not started on it yet'}`)
}

function applied({status}: Kustomization): string {
  return shortRevision(status?.lastAppliedRevision)
}
