// Which version to judge a release by.
import {timeOf, type Status} from '../../../judge/api/index.js'
import type {ChartTarget} from '../../../model/goal.js'
import {bareVersion, metadataOf, sameVersion} from '../../../versions/version.js'
import {desiredVersion, type Desired} from '../../common/desired.js'
import {exclusion, isNewer, movedPast, pinnedElsewhere} from '../../common/version-selector.js'
import type {ChartSource} from './chart-source.js'
import type {HelmRelease} from './resource.js'
import {
  attemptedVersion,
  attemptIsCurrent,
  deployedEntry,
  isOverlaid,
  newestEntry,
  runningVersion,
  strayFailure
} from './status.js'

export interface DesiredChart extends Pick<Desired, 'lacking'>, Pick<Status, 'later'> {
  /** The wanted one, or a later one that counts as it. Empty while the source has not named one. */
  version: string
  wanted: string
  /** Whether it is deployed, and stays so for now. */
  runs: boolean
  /** Whether all that the status says, good or bad, is of a chart or a build which the source has replaced. */
  statusIsStale: boolean
}

/** For a release that has to run this version of this chart. */
export function desiredChart(release: HelmRelease, source: ChartSource, chart: ChartTarget): DesiredChart {
  const wanted = bareVersion(chart.version)
  const desired = desiredVersion(source.selector.type === 'pin' ? chart.version : wanted, source.selector)
  const offered = offeredVersion(release, source)
  const isHeld = release.spec.suspend === true || strayFailure(release) !== undefined
  const runs = keepsRunning(release, source, other => desired.accepts(other)) && (!desired.lacking || isHeld)

  const isOffered = desired.accepts(offered)
  const version = runs ? runningVersion(release) : isOffered && !desired.lacking ? offered : wanted
  const statusIsStale =
    runsOtherChart(release, source, chart.name) ||
    lacksBuild(release, source, version, metadataOf(chart.version) !== '')
  const lacking = runs ? undefined : (desired.lacking ?? (isOffered ? undefined : passedOver(source, offered, wanted)))
  return {version, wanted, runs, statusIsStale, lacking, later: desired.later(version)}
}

/** For a release that has to run whatever its own spec and source ask for, which may be built from the commit. */
export function desiredBySpec(release: HelmRelease, source: ChartSource, isOfCommit: boolean): DesiredChart {
  const version = nextVersion(release, source)
  return {
    version,
    wanted: version,
    runs: keepsRunning(release, source, other => sameVersion(other, version)),
    statusIsStale: runsOtherChart(release, source, '') || lacksBuild(release, source, version, isOfCommit)
  }
}

/** The version that the source holds. Where it does not tell, the release does once it has loaded it. */
function offeredVersion(release: HelmRelease, {artifact, outdated}: ChartSource): string {
  if (outdated) return ''
  if (artifact?.version) return artifact.version
  return !artifact?.unloaded && attemptIsCurrent(release) ? attemptedVersion(release) : ''
}

/** What the release will be given next. Empty while that cannot be told. */
function nextVersion(release: HelmRelease, source: ChartSource): string {
  return source.selector.type === 'pin' ? bareVersion(source.selector.version) : offeredVersion(release, source)
}

/** Why a source that holds another version will not come to hold the wanted one. */
function passedOver({selector}: ChartSource, offered: string, wanted: string): Status | undefined {
  if (!offered || selector.type === 'pin' || exclusion(selector, offered)) return undefined
  if (selector.type === 'fixed') return pinnedElsewhere(`${selector.follows} (${offered})`, wanted)
  return isNewer(offered, wanted) ? movedPast(offered, wanted) : undefined
}

/** Whether a version that counts is deployed, and nothing that does not count is taking its place. */
function keepsRunning(release: HelmRelease, source: ChartSource, counts: (version: string) => boolean): boolean {
  const running = runningVersion(release)
  const next = nextVersion(release, source)
  const failed = strayFailure(release)?.version
  if (!counts(running)) return false
  if (!failed && !sameVersion(attemptedVersion(release), running)) return false
  if (failed && isOverlaid(release)) {
    // The objects are partly the failed version's. That is harmless if it would count too, and they are left as they are.
    const willBeRemoved = release.spec.upgrade?.remediation?.strategy === 'uninstall'
    if (!counts(failed) || willBeRemoved || sameVersion(next, running)) return false
  }
  if (release.spec.suspend || [running, failed, ''].includes(next)) return true
  if (isNewer(next, running)) return counts(next)
  return source.selector.type !== 'pin' && !fetchedSinceDeployment(release, source)
}

function fetchedSinceDeployment(release: HelmRelease, {artifact}: ChartSource): boolean {
  return (artifact?.fetchedAt ?? -Infinity) >= (timeOf(deployedEntry(release)?.lastDeployed) ?? Infinity)
}

/** Two charts may have the same version. A URL or path only hints at a name, so it counts until the chart is loaded. */
function runsOtherChart(release: HelmRelease, {artifact, outdated}: ChartSource, wantedChart: string): boolean {
  const deployed = newestEntry(release)?.chartName
  if (!deployed) return false
  if (artifact?.chart && !outdated) return deployed !== artifact.chart
  const isLoaded = artifact !== undefined && !artifact.unloaded && !outdated
  return !isLoaded && wantedChart !== '' && deployed !== wantedChart
}

/** A suspended release goes on running its version. A new build of that counts only if it is pinned or awaited. */
function lacksBuild(release: HelmRelease, source: ChartSource, version: string, isBuildAwaited: boolean): boolean {
  const isPinned = source.selector.type === 'pin' && source.artifact?.version === version && !source.outdated
  return (!release.spec.suspend || isPinned || isBuildAwaited) && awaitsOtherBuild(release, source, version)
}

/** Whether the source has changed under the release in a way that the version does not show. */
function awaitsOtherBuild(release: HelmRelease, {artifact, outdated}: ChartSource, version: string): boolean {
  if (outdated) return true
  if (!artifact?.unloaded) return false
  return !artifact.version || (artifact.version === version && attemptedVersion(release) === version)
}
