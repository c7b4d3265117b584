// What keeps Helm from starting, and who could be asked to hurry.
import {causeOf, conditionOf, deploying, fetching, namespaceOf} from '../../../judge/api/index.js'
import type {Context, Status} from '../../../judge/api/index.js'
import {describe} from '../../../model/words.js'
import {isNewer} from '../../common/version-selector.js'
import {fluxCommand, requestOnceIdle, suspension} from '../common.js'
import {isPolled, requestFetch, sourceTrouble, type Source} from '../sources.js'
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

/** For a release that lacks a prerequisite. */
export function blocked(release: HelmRelease, situation: string): Status {
  const ready = failedPrerequisite(release)
  return deploying(`${situation}: ${causeOf(ready)}`, PREREQUISITE_STEPS[ready?.reason ?? ''] ?? eventsHint(release))
}

/** For a release that has not started on the version. */
export function awaitTurn(release: HelmRelease, source: ChartSource, version: string, context: Context): Status {
  if (release.spec.suspend) return suspension(release)
  const fetched = whatIsFetched(release, source, version)
  if (fetched) return awaitStart(release, fetched, context)
  const stopped = source.chain.find(({spec}) => spec.suspend)
  return stopped ? suspension(release, stopped) : awaitSource(release, source, version, context)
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

function awaitStart(release: HelmRelease, fetched: string, context: Context): Status {
  if (!isBusy(release)) requestOnceIdle(helmReleases, release, context)
  if (failedPrerequisite(release)) return blocked(release, `${fetched} is fetched, but Flux cannot start on it`)
  const delay = isReleasing(release) ? 'has not finished its present run' : 'has not started on it'
  return deploying(`${fetched} is fetched, but Flux ${delay} yet`, eventsHint(release))
}

function awaitSource(release: HelmRelease, source: ChartSource, version: string, context: Context): Status {
  for (const each of source.chain) requestFetch(each, context)

  const failing = source.chain.find(sourceTrouble)
  if (failing) return sourceFails(failing)
  const first = source.chain.find(isPolled)
  const command = first && fluxCommand('reconcile', first)
  const nextStep = command
    ? `Check that the chart is published, then run \`${command}\` or set \`reconcile: true\`.`
    : eventsHint(release)
  if (source.outdated) return fetching(source.outdated, nextStep)

  const name = describe(source.ref)
  if (!source.artifact) {
    const exists = source.chain.some(({kind}) => kind === source.ref.kind)
    const cause = causeOf(failedPrerequisite(release))
    return fetching(`${name} ${exists ? 'has no artifact' : 'does not exist'} yet${cause && ` (${cause})`}`, nextStep)
  }
  const held = source.artifact.version || attemptedVersion(release)
  if (!version || !held) return fetching(`Flux has not loaded the artifact of ${name} yet`, eventsHint(release))
  const holds =
    runningVersion(release) === version
      ? `has gone back from ${version} to ${held}`
      : `still holds ${held}, not ${version}`
  const interval = first?.spec.interval
  return fetching(`${name} ${holds}${interval ? ` (Flux looks every ${interval})` : ''}`, nextStep)
}

function sourceFails(source: Source): Status {
  const nextStep = NEEDS_A_CHANGE.includes(conditionOf(source, 'Ready')?.reason ?? '')
    ? `Correct the ${source.kind}: Flux does not retry this.`
    : 'Check that the chart is published and that Flux may pull it.'
  return fetching(sourceTrouble(source), nextStep)
}
