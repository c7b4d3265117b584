import {describe} from '../../../model/words.js'
import type {Context} from '../../context.js'
import {causeOf, conditionOf, generationIsObserved, refOf} from '../../objects.js'
import {currentCondition, requestOnceIdle, suspension} from '../flux/common.js'
import type {Source} from '../flux/sources.js'
import {shortRevision} from '../git.js'
import {DEPLOYED, deploying, type Contents, type Standing} from '../kind.js'
import {kustomizations, type Kustomization} from './resource.js'
import {failedRuns, latestRun, type Run} from './run.js'

/** Which revisions of its source a Kustomization has to apply. */
export interface Target {
  /** It has fetched one of them. */
  source: Source
  accepts(revision: string | undefined): boolean
  /** Set for one that is accepted, but whose failures are not those of what is awaited. */
  excuse(revision: string): string | undefined
}

/** Where a Kustomization stands whose source has what it needs. Throws Unavailable. */
export function climb(object: Kustomization, target: Target, context: Context): Standing {
  const stalled = currentCondition(object, 'Stalled', 'True')
  if (stalled) {
    return {state: 'failed', message: `Flux has stopped: ${causeOf(stalled)}`, nextStep: 'Correct the Kustomization.'}
  }
  if (object.spec.suspend) return whileSuspended(object, target, context)

  const run = latestRun(object)
  const excuse = target.excuse(run.revision)
  const isOwn = target.accepts(run.revision) && excuse === undefined
  const failure = isOwn ? failedRuns(object, run, target.source, context.view) : undefined
  if (failure) return failure
  const standing = hasApplied(object, target)
    ? onceApplied(object, run, context)
    : underWay(object, run, target, context)
  return {...standing, excuse}
}

export function whoseSpec(object: Kustomization, target: Target): Contents['holds'] {
  if (hasApplied(object, target)) return 'wanted'
  const run = latestRun(object)
  if (!target.accepts(run.revision)) return 'previous'
  if (run.hasApplied) return 'wanted'
  return run.active || run.failure?.reason === 'ReconciliationFailed' ? 'applying' : 'previous'
}

/** Ready comes one write before the revision and the inventory, and `observedGeneration` with those. */
function hasApplied(object: Kustomization, target: Target): boolean {
  const {lastAppliedRevision: applied, lastAttemptedRevision: attempted = applied} = object.status ?? {}
  // Suspending is itself a change of spec, which the status never catches up with.
  const atPresentSpec = generationIsObserved(object) || object.spec.suspend === true
  return atPresentSpec && target.accepts(applied) && target.accepts(attempted)
}

function whileSuspended(object: Kustomization, target: Target, {remarks}: Context): Standing {
  const ref = refOf(kustomizations, object)
  if (!hasApplied(object, target) || conditionOf(object, 'Ready')?.status !== 'True') return suspension(ref)
  remarks.warn(`${describe(ref)} has applied ${applied(object)} but is suspended, so later changes are not applied`)
  return {...DEPLOYED, excuse: target.excuse(object.status?.lastAppliedRevision ?? '')}
}

function onceApplied(object: Kustomization, run: Run, {view, remarks}: Context): Standing {
  const {uid = '', generation = 0} = object.metadata
  const atRest = `${uid} came to rest at ${generation} and ${object.status?.lastAppliedRevision ?? ''}`
  const ready = conditionOf(object, 'Ready')
  // Every run, even an idle one, makes Ready unknown. That neither gives a green nor takes one away.
  if (ready?.status === 'Unknown' || !ready) {
    return view.remembers(atRest)
      ? DEPLOYED
      : deploying(`has applied ${applied(object)}, but Flux is at work on it again`)
  }
  view.remember(atRest)
  if (ready.status === 'False') {
    const why = run.failure ? `, because ${shortRevision(run.revision)} failed` : ''
    const name = describe(refOf(kustomizations, object))
    remarks.warn(`${name} has applied ${applied(object)} but is not Ready${why}: ${causeOf(ready)}`)
  }
  return DEPLOYED
}

function underWay(object: Kustomization, run: Run, target: Target, context: Context): Standing {
  const ready = conditionOf(object, 'Ready')
  if (target.accepts(run.revision)) {
    const revision = shortRevision(run.revision)
    if (run.failure) return deploying(`the later commit ${revision} failed: ${causeOf(run.failure)}`)
    if (ready?.status === 'False') return deploying(`cannot apply ${revision} yet: ${causeOf(ready)}`)
    return deploying(run.hasApplied ? `Flux is checking the health of ${revision}` : `Flux is applying ${revision}`)
  }
  if (ready?.status !== 'Unknown') requestOnceIdle(kustomizations, object, context)
  const fetched = `${shortRevision(target.source.status?.artifact?.revision)} is fetched`
  if (run.active) return deploying(`${fetched}, but Flux is still at work on ${shortRevision(run.revision)}`)
  const blocked = !run.failure && currentCondition(object, 'Ready', 'False')
  return deploying(`${fetched}, but ${blocked ? causeOf(blocked) : 'Flux has not started on it yet'}`)
}

function applied({status}: Kustomization): string {
  return shortRevision(status?.lastAppliedRevision)
}
