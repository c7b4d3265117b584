import {describe} from '../../../model/words.js'
import type {Context, Remarks} from '../../context.js'
import {causeOf, conditionOf, generationIsObserved, refOf} from '../../objects.js'
import {currentCondition} from '../flux/common.js'
import {DEPLOYED, deploying, type Standing} from '../kind.js'
import {failedAttempt} from './attempt.js'
import type {ChartSource} from './chart-source.js'
import {helmReleases, type HelmRelease} from './resource.js'
import {
  deployedEntry,
  failedPrerequisite,
  hasAttempted,
  helmCause,
  isOverlaid,
  isReady,
  newestEntry,
  runningVersion,
  stallOf,
  strayFailure,
  testsCount,
  type Failure
} from './status.js'
import type {Target} from './target.js'
import {awaitTurn, blocked, eventsHint, suspended} from './waiting.js'

// These stall a release before it loads any chart, so they stop every version.
const STALLS_BEFORE_LOADING = ['AccessDenied', 'InvalidCELExpression']

/** Where a release stands on its way to the target. */
export function climb(release: HelmRelease, source: ChartSource, target: Target, context: Context): Standing {
  const {version} = target
  if (target.excluded) return target.excluded
  const stall = stallOf(release)
  if (STALLS_BEFORE_LOADING.includes(stall?.reason ?? '')) {
    return {state: 'failed', message: `Flux has stopped: ${causeOf(stall)}`, nextStep: 'Correct the HelmRelease.'}
  }
  if (target.superseded) return awaitTurn(release, source, version, context)

  const failure = failedAttempt(release, version, context.view)
  if (failure?.state === 'failed' && !target.standsIn) return failure
  if (target.runs && !failure) return judgeRunning(release, version, context.remarks)
  if (release.spec.suspend) return suspended(release)
  if (failure) return target.standsIn ? notThisOnesFailure(failure, context.goal.version) : failure

  const isOver = isReady(release) && runningVersion(release) === version
  if (!hasAttempted(release, version) || isOver) return awaitTurn(release, source, version, context)
  if (failedPrerequisite(release)) return blocked(release, `cannot deploy ${version} yet`)
  const action = deployedEntry(release) ? 'upgrading to' : 'installing'
  return deploying(`Helm is ${action} ${version}`, eventsHint(release))
}

/** A range takes its highest match, so the wanted version can now come only as part of a later one. */
function notThisOnesFailure({message}: Standing, wanted: string): Standing {
  return deploying(`its range has moved past ${wanted}, and ${message}`, `Release a fix, or pin ${wanted}.`)
}

function judgeRunning(release: HelmRelease, version: string, remarks: Remarks): Standing {
  const name = describe(refOf(helmReleases, release))
  const stray = strayFailure(release)
  const tests = conditionOf(release, 'TestSuccess')

  if (release.spec.suspend) {
    // Suspending is itself a change of spec, which the conditions never catch up with.
    if (!isReady(release) && !stray) return suspended(release)
    remarks.warn(`${name} runs ${version} but is suspended, so later changes to its spec are not applied`)
  } else {
    if (failedPrerequisite(release)) return blocked(release, `runs ${version}, but is not Ready`)
    if (!isReady(release) && !stray) return awaitReady(release, version)
    if (!isUpToDate(release)) {
      return deploying(`runs ${version}, but Flux has not finished with its present spec yet`, eventsHint(release))
    }
  }
  if (stray) return despite(stray, release, remarks)
  if (tests?.status === 'Unknown' && testsCount(release)) {
    return deploying(`runs ${version}, but its Helm tests have not finished`, eventsHint(release))
  }
  if (tests?.status === 'False') {
    if (testsCount(release)) return deploying(`runs ${version}, but ${helmCause(tests)}`, eventsHint(release))
    remarks.warn(`${name} is set to ignore its failed Helm tests: ${helmCause(tests)}`)
  }
  return DEPLOYED
}

function awaitReady(release: HelmRelease, version: string): Standing {
  const ready = conditionOf(release, 'Ready')
  const state = `Ready is ${ready?.status ?? 'missing'}${causeOf(ready) && ` (${causeOf(ready)})`}`
  const waiting = deploying(`runs ${version}, but ${state}`, eventsHint(release))
  if (ready?.status === 'False' || ready?.reason === 'AwaitingTests') return waiting
  const messageOnceHealthy = `runs ${version} and its workloads are healthy; only the condition is stuck so far: ${state}`
  return {...waiting, messageOnceHealthy}
}

/** Whether Ready, true or false, is the outcome of the present spec and of the build that was loaded last. */
function isUpToDate(release: HelmRelease): boolean {
  // While Flux retries, `observedGeneration` stays behind.
  if (!isReady(release)) return currentCondition(release, 'Ready', 'False') !== undefined
  const {observedGeneration, lastAttemptedRevision = ''} = release.status ?? {}
  const {status = 'deployed', chartVersion = ''} = newestEntry(release) ?? {}
  const [loadedBuild, deployedBuild] = [lastAttemptedRevision, chartVersion].map(revision => revision.split('+')[1])
  return (
    currentCondition(release, 'Ready', 'True') !== undefined &&
    (observedGeneration === undefined || generationIsObserved(release)) &&
    status === 'deployed' &&
    (!loadedBuild || !deployedBuild || loadedBuild === deployedBuild)
  )
}

function despite({version, cause}: Failure, release: HelmRelease, remarks: Remarks): Standing {
  const name = describe(refOf(helmReleases, release))
  const contradiction = `${name} runs ${runningVersion(release)} but is not Ready, because its attempt at ${version} failed`
  if (isOverlaid(release)) remarks.doubt(`${contradiction} and may have changed some objects: ${helmCause(cause)}`)
  else remarks.warn(`${contradiction}: ${helmCause(cause)}`)
  return DEPLOYED
}
