import {
  causeOf,
  conditionOf,
  DEPLOYED,
  deploying,
  generationIsObserved,
  nameOf,
  unverified
} from '../../../judge/api/index.js'
import type {Context, Remarks, Status} from '../../../judge/api/index.js'
import {sameVersion} from '../../../versions/version.js'
import {currentCondition, fluxCommand, suspension} from '../common.js'
import {failedAttempt} from './attempt.js'
import type {ChartSource} from './chart-source.js'
import type {DesiredChart} from './desired.js'
import type {HelmRelease} from './resource.js'
import {
  attemptedVersion,
  deployedEntry,
  failedPrerequisite,
  hasAttempted,
  hasFailedTests,
  helmCause,
  isCancelled,
  isOverlaid,
  isReady,
  isReleasing,
  newestEntry,
  runningVersion,
  stallOf,
  strayFailure,
  testsCount
} from './status.js'
import type {HelmFailure} from './status.js'
import {awaitTurn, blocked, eventsHint} from './waiting.js'

// These stall a release before it loads any chart, so they stop every version.
const STALLS_BEFORE_LOADING = ['AccessDenied', 'InvalidCELExpression']

/** Where a release stands on its way to the desired version. */
export function computeStatus(
  release: HelmRelease,
  source: ChartSource,
  desired: DesiredChart,
  context: Context
): Status {
  if (desired.lacking) return desired.lacking
  const stall = stallOf(release)
  if (STALLS_BEFORE_LOADING.includes(stall?.reason ?? '')) {
    return {state: 'failed', message: `Flux has stopped: ${causeOf(stall)}`, nextStep: 'Correct the HelmRelease.'}
  }
  const status = climb(release, source, desired, context)
  // The source may have gone on while Helm is still at work on the wanted version.
  const isAtWanted = isReleasing(release) && sameVersion(attemptedVersion(release), desired.wanted)
  return desired.later && !isAtWanted ? {...status, later: desired.later} : status
}

function climb(release: HelmRelease, source: ChartSource, desired: DesiredChart, context: Context): Status {
  const {version, later} = desired
  if (desired.statusIsStale) return awaitTurn(release, source, version, context)

  const failure = failedAttempt(release, version, context.memory)
  if (failure?.state === 'failed' && !later) return failure
  if (isCancelled(release) && hasAttempted(release, version) && !isReleasing(release))
    return cancelled(release, version)
  if (desired.runs && !failure) return judgeRunning(release, version, context.remarks)
  if (release.spec.suspend) return suspension(release)
  if (failure) return later ? ofLaterVersion(failure, desired) : failure

  const isOver = isReady(release) && runningVersion(release) === version
  if (!hasAttempted(release, version) || isOver) return awaitTurn(release, source, version, context)
  if (failedPrerequisite(release)) return blocked(release, `cannot deploy ${version} yet`)
  const action = deployedEntry(release) ? 'upgrading to' : 'installing'
  return deploying(`Helm is ${action} ${version}`, eventsHint(release))
}

/** A range takes its highest match, so the wanted version can now come only as part of a later one. */
function ofLaterVersion(failure: Status, {wanted}: DesiredChart): Status {
  const message = `its range has moved past ${wanted}, and ${failure.message}`
  return {...failure, message, nextStep: `Release a fix, or pin ${wanted}.`}
}

function cancelled(release: HelmRelease, version: string): Status {
  const what = `its attempt at ${version} was cancelled`
  if (!stallOf(release)) return deploying(`${what}, and Flux has not begun the next yet`, eventsHint(release))
  const nextStep = `Start it again with \`${fluxCommand('reconcile', release)} --reset\`.`
  return deploying(`${what}, and Flux makes no other unless its chart, spec or values have changed`, nextStep)
}

function judgeRunning(release: HelmRelease, version: string, remarks: Remarks): Status {
  const name = nameOf(release)
  const stray = strayFailure(release)
  const tests = conditionOf(release, 'TestSuccess')

  if (release.spec.suspend) {
    // Suspending is itself a change of spec, which the conditions never catch up with.
    if (!isReady(release) && !stray) return suspension(release)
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

function awaitReady(release: HelmRelease, version: string): Status {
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

function despite({version, cause}: HelmFailure, release: HelmRelease, remarks: Remarks): Status {
  const running = runningVersion(release)
  if (hasFailedTests(release, deployedEntry(release))) {
    const message = `${running} failed its Helm tests, and the attempt at ${version} failed too: ${helmCause(cause)}`
    return {state: 'failed', message, nextStep: 'Mend the cause and release again.'}
  }
  if (isOverlaid(release)) {
    return unverified(
      `had ${running}, but its attempt at ${version} failed and may have changed some objects: ${helmCause(cause)}`,
      `Release a fix, or pin ${running} to have it deployed again.`
    )
  }
  const contradiction = `runs ${running} but is not Ready, because its attempt at ${version} failed`
  remarks.warn(`${nameOf(release)} ${contradiction}: ${helmCause(cause)}`)
  return DEPLOYED
}
