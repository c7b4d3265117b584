import {describe} from '../../../model/words.js'
import {bareVersion, sameVersion} from '../../../versions/version.js'
import type {Context} from '../../context.js'
import {causeOf, conditionOf, generationIsObserved, refOf} from '../../objects.js'
import {currentCondition, fluxCommand, reconcileRequest} from '../flux/common.js'
import {isPolled, sourceTrouble} from '../flux/sources.js'
import {DEPLOYED, deploying, fetching, type Standing} from '../kind.js'
import {failedAction, failedAttempt, hasAttempted} from './attempt.js'
import type {ChartSource} from './chart-source.js'
import {deployedEntry, helmReleases, newestEntry, type HelmRelease} from './resource.js'

// These stall a release before it loads any chart, so they stop every version.
const STALLS_BEFORE_LOADING = ['AccessDenied', 'InvalidCELExpression']

// A new artifact wakes its release unasked, and a request that arrives once it acts can abort the upgrade.
const SELF_START_MS = 1_000

/** Where a release stands on its way to the version, which is empty while its source has not named one. */
export function climb(release: HelmRelease, source: ChartSource, version: string, context: Context): Standing {
  const deployed = sameVersion(deployedEntry(release)?.chartVersion ?? '', version)
  const attempted = sameVersion(release.status?.lastAttemptedRevision ?? '', version)
  const stalled = currentCondition(release, 'Stalled', 'True')
  if (stalled && STALLS_BEFORE_LOADING.includes(stalled.reason ?? '')) {
    return {state: 'failed', message: `Flux has stopped: ${causeOf(stalled)}`, nextStep: 'Correct the HelmRelease.'}
  }

  const offered = !source.lag && (source.version ? sameVersion(source.version, version) : attempted)
  const rebuilt = attempted && offered && source.unloaded && !release.spec.suspend
  if (rebuilt) return awaitStart(release, `another build of ${version} is fetched`, context)

  const failure = failedAttempt(release, version, context.view)
  if (failure?.state === 'failed') return failure
  if (deployed && !failure && (attempted || runsDespiteAttempt(release, source, version))) {
    return judgeDeployed(release, version, context)
  }

  const suspension = suspensionOf(release, offered || attempted ? [] : source.chain)
  if (suspension) return suspension
  if (failure) return failure
  if (hasAttempted(release, version)) return underWay(release, version)
  if (offered || (!source.lag && !source.version && source.unloaded)) {
    return awaitStart(release, `${offered ? version : 'a new artifact'} is fetched`, context)
  }
  return awaitSource(release, source, version, context)
}

/** Whether a deployed version stands although the controller has since tried another. */
function runsDespiteAttempt(release: HelmRelease, source: ChartSource, version: string): boolean {
  if (release.status?.lastAttemptedRevision === undefined) return true
  const comingBack = source.selector.type === 'pin' || sameVersion(source.version, version)
  return failedAction(release) !== undefined && (newestEntry(release)?.status === 'deployed' || !comingBack)
}

function judgeDeployed(release: HelmRelease, version: string, {remarks}: Context): Standing {
  const name = describe(refOf(helmReleases, release))
  const ready = conditionOf(release, 'Ready')
  const attempted = bareVersion(release.status?.lastAttemptedRevision ?? version)
  // Suspending is itself a change of spec, which the conditions never catch up with.
  const frozen = release.spec.suspend === true

  if (!sameVersion(attempted, version) && (frozen || currentCondition(release, 'Ready', 'False'))) {
    const cause = causeOf(conditionOf(release, 'Released') ?? ready)
    remarks.warn(`${name} runs ${version} but is not Ready, because its attempt at ${attempted} failed: ${cause}`)
    return DEPLOYED
  }
  const settled = ready?.status === 'True' && newestEntry(release)?.status === 'deployed'
  if (frozen) {
    if (!settled) return suspensionOf(release, []) ?? DEPLOYED
    remarks.warn(`${name} runs ${version} but is suspended, so later changes to its spec are not applied`)
    return DEPLOYED
  }
  if (settled && currentCondition(release, 'Ready', 'True') && generationIsObserved(release)) return DEPLOYED
  if (ready?.status === 'True' || (ready && !sameVersion(attempted, version))) {
    return deploying(`runs ${version}, but Flux has not finished with its present spec yet`)
  }
  const state = `Ready is ${ready?.status ?? 'missing'}${ready ? ` (${causeOf(ready)})` : ''}`
  const waiting = deploying(`runs ${version}, but ${state}`)
  if (ready?.status === 'False') return waiting
  const messageOnceHealthy = `runs ${version} and its workloads are healthy; only the condition is stuck so far: ${state}`
  return {...waiting, messageOnceHealthy}
}

function suspensionOf(release: HelmRelease, neededSources: ChartSource['chain']): Standing | undefined {
  const link = neededSources.find(({object}) => object.spec.suspend && object.spec.type !== 'oci')
  const ref = release.spec.suspend ? refOf(helmReleases, release) : link && refOf(link.resource, link.object)
  if (!ref) return undefined
  const message = release.spec.suspend ? 'is suspended' : `${describe(ref)} is suspended`
  return {state: 'suspended', message, nextStep: `Resume it with \`${fluxCommand('resume', ref)}\`.`}
}

function underWay(release: HelmRelease, version: string): Standing {
  const ready = conditionOf(release, 'Ready')
  if (ready?.status === 'False') return deploying(`cannot deploy ${version} yet: ${causeOf(ready)}`)
  return deploying(deployedEntry(release) ? `Helm is upgrading to ${version}` : `Helm is installing ${version}`)
}

function awaitStart(release: HelmRelease, fetched: string, {view, remarks}: Context): Standing {
  const ready = conditionOf(release, 'Ready')
  const acting = ready?.status === 'Unknown' || conditionOf(release, 'Reconciling')?.reason === 'Progressing'
  const {uid = '', resourceVersion} = release.metadata
  if (!acting && view.heldFor(`idle ${uid}`, SELF_START_MS)) {
    remarks.requestReconcile({...reconcileRequest(helmReleases, release), resourceVersion})
  }
  if (ready?.status === 'False' && !failedAction(release)) return deploying(`${fetched}, but ${causeOf(ready)}`)
  return deploying(`${fetched}, but Flux has not started on it yet`)
}

function awaitSource(release: HelmRelease, source: ChartSource, version: string, {remarks}: Context): Standing {
  const polled = source.chain.filter(({resource, object}) => isPolled(resource) && object.spec.type !== 'oci')
  for (const {resource, object} of polled) remarks.requestReconcile(reconcileRequest(resource, object))

  const trouble = polled.map(({resource, object}) => sourceTrouble(resource, object)).find(Boolean)
  if (trouble) return fetching(trouble, 'Check that the chart is published and that Flux may pull it.')
  const ready = conditionOf(release, 'Ready')
  const blocked = source.chain.length < 2 && ready?.status === 'False' && !failedAction(release)
  if (source.lag) return fetching(blocked ? `${source.lag} (${causeOf(ready)})` : source.lag)

  const [first] = polled
  const interval = first?.object.spec.interval
  const holds = source.version ? `still holds ${source.version}, not ${version}` : `has not fetched ${version} yet`
  const command = first && fluxCommand('reconcile', refOf(first.resource, first.object))
  return fetching(
    `${describe(source.ref)} ${holds}${interval ? ` (Flux looks every ${interval})` : ''}`,
    command ? `Check that the chart is published, then run \`${command}\` or set \`reconcile: true\`.` : ''
  )
}
