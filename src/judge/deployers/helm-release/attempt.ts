// Whether a failed attempt is the end.
import {count} from '../../../model/words.js'
import {sameVersion} from '../../../versions/version.js'
import {conditionOf, refOf, timeOf} from '../../objects.js'
import type {View} from '../../view.js'
import {fluxCommand} from '../flux/common.js'
import {deploying, type Standing} from '../kind.js'
import {retriedEnough} from '../retries.js'
import {helmReleases, type HelmRelease} from './resource.js'
import {
  activeAction,
  attemptIsCurrent,
  failedAction,
  helmCause,
  isReleasing,
  lastFailure,
  newestEntry,
  runningVersion,
  stallOf
} from './status.js'

// A controller flag can turn on endless retries with no sign in the spec. It shows one status write after the failure.
const RETRY_ANNOUNCEMENT_MS = 2_000

/** Where a release stands whose attempt at this version has failed; undefined when none has. */
export function failedAttempt(release: HelmRelease, version: string, view: View): Standing | undefined {
  const failure = lastFailure(release)
  const {lastAttemptedRevision = version, failures = 0} = release.status ?? {}
  if (!failure || !attemptIsCurrent(release)) return undefined
  if (!sameVersion(failure.version, version) || !sameVersion(lastAttemptedRevision, version)) return undefined

  const {uid = '', generation = 0} = release.metadata
  const attempt = `${uid} ${generation} ${lastAttemptedRevision}`
  const longEnough = retriedEnough(view, attempt, failures, timeOf(failure.cause.lastTransitionTime))
  const endless = isSetToRetryForEver(release, attempt, view)
  const what = `${version} failed${aftermath(release)}`
  const cause = helmCause(failure.cause)

  if (stallOf(release) || failedTestsForGood(release)) return failed(release, `${what}: ${cause}`)
  if (failedAction(release) && !endless && isOutOfRetries(release, attempt, view)) {
    return failed(release, `${what}: ${cause}`)
  }
  if (failedAction(release) && longEnough && (endless || failsWithoutUsingRetries(release))) {
    return failed(release, `${what} (${count(failures, 'failure')} in a row, and Flux would retry for ever): ${cause}`)
  }
  const next = isReleasing(release) ? 'Flux is trying again' : 'Flux has not given up'
  const nextStep = 'Mend the cause and release again, unless a retry can succeed.'
  return {...deploying(`${what}; ${next}: ${cause}`, nextStep), attemptFailed: true}
}

function failed(release: HelmRelease, message: string): Standing {
  const retry = `${fluxCommand('reconcile', refOf(helmReleases, release))} --reset`
  return {state: 'failed', message, nextStep: `Mend the cause and release again, or retry with \`${retry}\`.`}
}

function aftermath(release: HelmRelease): string {
  const newest = newestEntry(release)?.status
  switch ((conditionOf(release, 'Remediated') ?? failedAction(release))?.reason) {
    case 'RollbackSucceeded':
      return newest === 'deployed' ? ` and was rolled back to ${runningVersion(release)}` : ''
    case 'UninstallSucceeded':
      return newest === 'uninstalled' ? ' and was uninstalled' : ''
    case 'RollbackFailed':
      return ', and so did the rollback'
    case 'UninstallFailed':
      return ', and so did the uninstall'
    default:
      return ''
  }
}

/** With `ignoreTestFailures` alone, Flux neither remediates nor stalls. */
function failedTestsForGood(release: HelmRelease): boolean {
  return failedAction(release)?.reason === 'TestFailed' && !conditionOf(release, 'Reconciling')
}

function isSetToRetryForEver(release: HelmRelease, attempt: string, view: View): boolean {
  const {strategy, remediation} = activeAction(release).spec
  // The announcement is gone while the next run starts.
  const announced = `retries announced ${attempt}`
  if (/retrying after \d/i.test(conditionOf(release, 'Reconciling')?.message ?? '')) view.remember(announced)
  return strategy?.name === 'RetryOnFailure' || (remediation?.retries ?? 0) < 0 || view.remembers(announced)
}

/** Stalled comes only after the last remediation, and on Flux 2.2 it may not come at all. */
function isOutOfRetries(release: HelmRelease, attempt: string, view: View): boolean {
  const {spec, retriesUsed} = activeAction(release)
  const {retries = 0, strategy} = spec.remediation ?? {}
  if (retriesUsed > retries && release.apiVersion?.endsWith('/v2beta2')) return true
  // An upgrade that is remediated by uninstalling goes on to a fresh install, which may succeed.
  if (strategy === 'uninstall') return false
  const onlyHistoryTells = release.status?.failures === undefined && newestEntry(release)?.status === 'failed'
  const used = Math.max(retriesUsed, onlyHistoryTells ? 1 : 0)
  return used > retries && view.heldFor(`out of retries ${attempt}`, RETRY_ANNOUNCEMENT_MS)
}

/** What fails before Helm stores a revision, or in a remediation, uses up no retry and so never stalls. */
function failsWithoutUsingRetries(release: HelmRelease): boolean {
  const {failures = 0, installFailures = 0, upgradeFailures = 0} = release.status ?? {}
  const reason = failedAction(release)?.reason ?? ''
  const wasStored = activeAction(release).retriesUsed > 0 && newestEntry(release)?.status === 'failed'
  const latestUsedNone =
    /^(Rollback|Uninstall)Failed$/.test(reason) || (/^(Install|Upgrade)Failed$/.test(reason) && !wasStored)
  return latestUsedNone && failures - installFailures - upgradeFailures > 1
}
