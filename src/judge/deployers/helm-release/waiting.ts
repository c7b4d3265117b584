// What keeps Helm from starting, and who could be asked to hurry.
import {describe} from '../../../model/words.js'
import {namespaceOf, type Context} from '../../context.js'
import {causeOf, conditionOf, refOf} from '../../objects.js'
import {fluxCommand, reconcileRequest, requestOnceIdle, suspension} from '../flux/common.js'
import {isPolled, sourceTrouble, type Link} from '../flux/sources.js'
import {deploying, fetching, type Standing} from '../kind.js'
import {isNewer} from '../selector.js'
import type {ChartSource} from './chart-source.js'
import {helmReleases, type HelmRelease} from './resource.js'
import {attemptedVersion, failedPrerequisite, isBusy, isReleasing, newestEntry, runningVersion} from './status.js'

// Flux stops retrying a source for these.
const NEEDS_A_CHANGE = ['URLInvalid', 'ValuesFilesError', 'MetadataPatchError', 'FeatureGateDisabled']

const PREREQUISITE_STEPS: Partial<Record<string, string>> = {
  DependencyNotReady: 'Find out why that entry of `dependsOn` is not Ready.',
  ValuesError: 'Check the ConfigMaps and Secrets in `valuesFrom`.',
  ChartMutateError: "Make the tag equal the chart's version."
}

export function eventsHint(release: HelmRelease): string {
  const command = `flux events --for HelmRelease/${release.metadata.name} -n ${namespaceOf(release)}`
  return `See what Flux is doing with \`${command}\`.`
}

export function suspended(release: HelmRelease, source?: Link): Standing {
  return suspension(refOf(helmReleases, release), source && refOf(source.resource, source.object))
}

/** For a release that lacks a prerequisite. */
export function blocked(release: HelmRelease, situation: string): Standing {
  const ready = failedPrerequisite(release)
  return deploying(`${situation}: ${causeOf(ready)}`, PREREQUISITE_STEPS[ready?.reason ?? ''] ?? eventsHint(release))
}

/** For a release that has not started on the version. */
export function awaitTurn(release: HelmRelease, source: ChartSource, version: string, context: Context): Standing {
  if (release.spec.suspend) return suspended(release)
  const fetched = whatIsFetched(release, source, version)
  if (fetched) return awaitStart(release, fetched, context)
  const stopped = source.chain.find(({object}) => object.spec.suspend)
  return stopped ? suspended(release, stopped) : awaitSource(release, source, version, context)
}

/** Empty while the source has nothing for the release to start on. */
function whatIsFetched(release: HelmRelease, {artifact, outdated}: ChartSource, version: string): string {
  if (!artifact || outdated) return ''
  const deployedChart = newestEntry(release)?.chartName
  if (artifact.chart && deployedChart && artifact.chart !== deployedChart) {
    return `the chart ${artifact.chart}, which replaces ${deployedChart},`
  }
  if (!artifact.version && artifact.unloaded) return 'a new artifact'
  if (artifact.unloaded && isNewer(artifact.version, version)) return artifact.version
  if ((artifact.version || attemptedVersion(release)) !== version) return ''
  return artifact.unloaded && attemptedVersion(release) === version ? `another build of ${version}` : version
}

function awaitStart(release: HelmRelease, fetched: string, context: Context): Standing {
  if (!isBusy(release)) requestOnceIdle(helmReleases, release, context)
  if (failedPrerequisite(release)) return blocked(release, `${fetched} is fetched, but Flux cannot start on it`)
  const delay = isReleasing(release) ? 'has not finished its present run' : 'has not started on it'
  return deploying(`${fetched} is fetched, but Flux ${delay} yet`, eventsHint(release))
}

function awaitSource(release: HelmRelease, source: ChartSource, version: string, {remarks}: Context): Standing {
  const polled = source.chain.filter(({resource}) => isPolled(resource))
  for (const {resource, object} of polled) remarks.requestReconcile(reconcileRequest(resource, object))

  const failing = source.chain.find(({resource, object}) => sourceTrouble(resource, object))
  if (failing) return sourceFails(failing)
  const [first] = polled
  const command = first && fluxCommand('reconcile', refOf(first.resource, first.object))
  const nextStep = command
    ? `Check that the chart is published, then run \`${command}\` or set \`reconcile: true\`.`
    : eventsHint(release)
  if (source.outdated) return fetching(source.outdated, nextStep)

  const name = describe(source.ref)
  if (!source.artifact) {
    const exists = source.chain.some(({resource}) => resource.kind === source.ref.kind)
    const cause = causeOf(failedPrerequisite(release))
    return fetching(`${name} ${exists ? 'has no artifact' : 'does not exist'} yet${cause && ` (${cause})`}`, nextStep)
  }
  const held = source.artifact.version || attemptedVersion(release)
  if (!version || !held) return fetching(`Flux has not loaded the artifact of ${name} yet`, eventsHint(release))
  const holds =
    runningVersion(release) === version
      ? `has gone back from ${version} to ${held}`
      : `still holds ${held}, not ${version}`
  const interval = first?.object.spec.interval
  return fetching(`${name} ${holds}${interval ? ` (Flux looks every ${interval})` : ''}`, nextStep)
}

function sourceFails({resource, object}: Link): Standing {
  const nextStep = NEEDS_A_CHANGE.includes(conditionOf(object, 'Ready')?.reason ?? '')
    ? `Correct the ${resource.kind}: Flux does not retry this.`
    : 'Check that the chart is published and that Flux may pull it.'
  return fetching(sourceTrouble(resource, object), nextStep)
}
