// Which version to judge a release by.
import {bareVersion, sameVersion} from '../../../versions/version.js'
import {timeOf} from '../../objects.js'
import type {Standing} from '../kind.js'
import {countsAs, exclusion, isNewer, movedPast, pinnedElsewhere} from '../selector.js'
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

export interface Target {
  /** Empty while the source has not named one. */
  version: string
  /** Whether it is a newer version, which counts as the wanted one. */
  standsIn: boolean
  /** Whether it is deployed, and stays so for now. */
  runs: boolean
  /** Whether all that the status says, good or bad, is of a chart or a build which the source has replaced. */
  superseded: boolean
  /** Why the release will never run the wanted version. */
  excluded?: Standing
}

/** For a release that has to run this version of this chart. */
export function targetFor(release: HelmRelease, source: ChartSource, chart: string, wantedVersion: string): Target {
  const wanted = bareVersion(wantedVersion)
  const {selector} = source
  const offered = offeredVersion(release, source)
  const counts = (version: string): boolean => sameVersion(version, wanted) || countsAs(version, wanted, selector)
  const excluded = exclusion(selector, wanted)
  const isHeld = release.spec.suspend === true || strayFailure(release) !== undefined
  const runs = keepsRunning(release, source, counts) && (!excluded || isHeld)

  const version = runs ? runningVersion(release) : counts(offered) && !excluded ? offered : wanted
  const superseded = runsOtherChart(release, source, chart) || awaitsOtherBuild(release, source, version)
  const target = {version, standsIn: version !== wanted, runs, superseded}
  if (runs) return target
  return {...target, excluded: excluded ?? (counts(offered) ? undefined : passedOver(source, offered, wanted))}
}

/** For a release that has to run whatever its own spec and source ask for. */
export function ownTarget(release: HelmRelease, source: ChartSource): Target {
  const version = nextVersion(release, source)
  return {
    version,
    standsIn: false,
    runs: keepsRunning(release, source, other => sameVersion(other, version)),
    superseded: runsOtherChart(release, source, '') || awaitsOtherBuild(release, source, version)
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
function passedOver({selector, follows}: ChartSource, offered: string, wanted: string): Standing | undefined {
  if (!offered || selector.type === 'pin' || exclusion(selector, offered)) return undefined
  if (selector.type === 'fixed') return pinnedElsewhere(`${follows} (${offered})`, wanted)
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

/** Whether the source has changed under the release in a way that the version does not show. */
function awaitsOtherBuild(release: HelmRelease, {artifact, outdated}: ChartSource, version: string): boolean {
  if (release.spec.suspend) return false
  if (outdated) return true
  if (!artifact?.unloaded) return false
  return !artifact.version || (artifact.version === version && attemptedVersion(release) === version)
}
