import {causeOf, conditionOf, DEPLOYED, deploying, generationIsObserved, nameOf} from '../../../judge/api/index.js'
import type {Context, Remarks, Status} from '../../../judge/api/index.js'
import {currentCondition, suspension} from '../common.js'
import {failedAttempt} from './attempt.js'
import type {ChartSource} from './chart-source.js'
import type {DesiredChart} from './desired.js'
import type {HelmRelease} from './resource.js'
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
  const {version, later} = desired
  if (desired.lacking) return desired.lacking
  const stall = stallOf(release)
  if (STALLS_BEFORE_LOADING.includes(stall?.reason ?? '')) {
    return {state: 'failed', message: `Flux has stopped: ${causeOf(stall)}`, nextStep: 'Correct the HelmRelease.'}
  }
  if (desired.statusIsStale) return awaitTurn(release, source, version, context)

  const failure = failedAttempt(release, version, context.memory)
  if (failure?.state === 'failed' && !later) return failure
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
function ofLaterVersion(failure: Status, {wanted, later}: DesiredChart): Status {
  const message = `its range has moved past ${wanted}, and ${failure.message}`
  return {...failure, message, nextStep: `Release a fix, or pin ${wanted}.`, later}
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
  const name = nameOf(release)
  const contradiction = `${name} runs ${runningVersion(release)} but is not Ready, because its attempt at ${version} failed`
  if (isOverlaid(release))
    remarks.unverified(
      `${contradiction} and may have changed some objects: ${helmCause(cause)}`,
      'Roll it back, or release a fix.'
    )
  else remarks.warn(`${contradiction}: ${helmCause(cause)}`)
  return DEPLOYED
}
