import type {Condition} from '../../../model/kubernetes.js'
import {count} from '../../../model/words.js'
import {bareVersion, sameVersion} from '../../../versions/version.js'
import {causeOf, conditionOf, refOf, timeOf} from '../../objects.js'
import type {View} from '../../view.js'
import {currentCondition, fluxCommand} from '../flux/common.js'
import {deploying, type Standing} from '../kind.js'
import {retriedEnough} from '../retries.js'
import {helmReleases, newestEntry, type ActionSpec, type HelmRelease} from './resource.js'

const FAILED_ACTIONS = ['InstallFailed', 'UpgradeFailed', 'TestFailed']
const REMEDIATIONS = ['RollbackSucceeded', 'RollbackFailed', 'UninstallSucceeded', 'UninstallFailed']

// A controller flag can turn on endless retries with no sign in the spec. It shows one status write after the failure.
const RETRY_ANNOUNCEMENT_MS = 2_000

/** The Ready condition, if it is False because of a Helm action and not for want of a prerequisite. */
export function failedAction(release: HelmRelease): Condition | undefined {
  const ready = conditionOf(release, 'Ready')
  const isAction = [...FAILED_ACTIONS, ...REMEDIATIONS].includes(ready?.reason ?? '')
  return ready?.status === 'False' && isAction ? ready : undefined
}

/** Whether the controller's latest attempt was at this version and the present spec. */
export function hasAttempted({metadata, status}: HelmRelease, version: string): boolean {
  const generation = status?.lastAttemptedGeneration ?? status?.observedGeneration
  return sameVersion(status?.lastAttemptedRevision ?? '', version) && generation === metadata.generation
}

/** Where a release stands whose attempt at this version has failed; undefined when none has. */
export function failedAttempt(release: HelmRelease, version: string, view: View): Standing | undefined {
  const failure = hasAttempted(release, version) ? failureOf(release) : undefined
  if (!failure) return undefined

  const {uid = '', generation = 0} = release.metadata
  const attempt = `${uid} ${generation} ${release.status?.lastAttemptedRevision ?? ''}`
  const failures = release.status?.failures ?? 0
  const longEnough = retriedEnough(view, attempt, failures, timeOf(failure.lastTransitionTime))
  const what = `${version} failed${aftermath(release)}`
  const cause = causeOf(failure)
  const retry = `${fluxCommand('reconcile', refOf(helmReleases, release))} --reset`
  const gaveUp = (message: string): Standing => ({
    state: 'failed',
    message,
    nextStep: `Mend the cause and release again, or retry with \`${retry}\`.`
  })

  if (conditionOf(release, 'Stalled')?.status === 'True') return gaveUp(`${what}: ${cause}`)
  if (failedAction(release)) {
    if (hasGivenUp(release, attempt, view)) return gaveUp(`${what}: ${cause}`)
    if (longEnough && retriesWithoutEnd(release)) {
      return gaveUp(`${what} (${count(failures, 'failure')} in a row, and Flux would retry for ever): ${cause}`)
    }
  }
  const next = conditionOf(release, 'Ready')?.status === 'Unknown' ? 'Flux is trying again' : 'Flux has not given up'
  return {...deploying(`${what}; ${next}: ${cause}`), attemptFailed: true}
}

/** The condition that holds the cause. After a remediation, Ready only tells of that. */
function failureOf(release: HelmRelease): Condition | undefined {
  const ready = conditionOf(release, 'Ready')
  const stalled = currentCondition(release, 'Stalled', 'True')
  const result = ['Released', 'TestSuccess']
    .map(type => conditionOf(release, type))
    .find(condition => condition?.status === 'False' && FAILED_ACTIONS.includes(condition.reason ?? ''))
  if (failedAction(release) || stalled) return result ?? failedAction(release) ?? stalled
  // During an attempt those conditions still describe the one before; the counter is reset if that was another version's.
  return ready?.status !== 'True' && (release.status?.failures ?? 0) > 0 ? result : undefined
}

function aftermath(release: HelmRelease): string {
  const remediation = conditionOf(release, 'Remediated') ?? failedAction(release)
  const newest = newestEntry(release)
  switch (remediation?.reason) {
    case 'RollbackSucceeded':
      return newest?.status === 'deployed' ? ` and was rolled back to ${bareVersion(newest.chartVersion ?? '')}` : ''
    case 'UninstallSucceeded':
      return newest?.status === 'uninstalled' ? ' and was uninstalled' : ''
    case 'RollbackFailed':
      return ', and so did the rollback'
    case 'UninstallFailed':
      return ', and so did the uninstall'
    default:
      return ''
  }
}

function activeAction(release: HelmRelease): {spec: ActionSpec; counted: number} {
  const {lastAttemptedReleaseAction: action, installFailures = 0, upgradeFailures = 0} = release.status ?? {}
  const installing = action ? action === 'install' : installFailures > 0 && upgradeFailures === 0
  return installing
    ? {spec: release.spec.install ?? {}, counted: installFailures}
    : {spec: release.spec.upgrade ?? {}, counted: upgradeFailures}
}

function retriesWithoutEnd(release: HelmRelease): boolean {
  const {spec, counted} = activeAction(release)
  const failures = release.status?.failures ?? 0
  const {installFailures = 0, upgradeFailures = 0} = release.status ?? {}
  // What fails before Helm stores a revision, or in a remediation, uses up no retry.
  const usesNoRetry = counted === 0 || failures - installFailures - upgradeFailures > 1
  return usesNoRetry || isSetToRetryForEver(release, spec)
}

function isSetToRetryForEver(release: HelmRelease, spec: ActionSpec): boolean {
  return (
    spec.strategy?.name === 'RetryOnFailure' ||
    (spec.remediation?.retries ?? 0) < 0 ||
    /retrying after/i.test(conditionOf(release, 'Reconciling')?.message ?? '')
  )
}

/** Stalled is missing on Flux 2.2, and after a failed test whose remediation is switched off. */
function hasGivenUp(release: HelmRelease, attempt: string, view: View): boolean {
  if (failedAction(release)?.reason === 'TestFailed' && !conditionOf(release, 'Reconciling')) return true
  const {spec, counted} = activeAction(release)
  const {retries = 0, strategy} = spec.remediation ?? {}
  if (counted <= retries || isSetToRetryForEver(release, spec)) return false
  if (release.apiVersion?.endsWith('/v2beta2')) return true
  // An upgrade that is remediated by uninstalling goes on to a fresh install, which may succeed.
  return strategy !== 'uninstall' && view.heldFor(`out of retries ${attempt}`, RETRY_ANNOUNCEMENT_MS)
}
