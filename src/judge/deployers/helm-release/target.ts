import {bareVersion, sameVersion} from '../../../versions/version.js'
import {conditionOf} from '../../objects.js'
import type {Standing} from '../kind.js'
import {countsAs, exclusion, isNewer, movedPast, pinnedElsewhere} from '../selector.js'
import {failedAction} from './attempt.js'
import type {ChartSource} from './chart-source.js'
import {deployedEntry, newestEntry, type HelmRelease} from './resource.js'

/** The version to judge a release by, or why it will never run the wanted one. */
export type Target = {version: string} | {excluded: Standing}

/** The version that the source holds. Where its revision does not tell, the release does once it has loaded it. */
function offeredVersion(release: HelmRelease, source: ChartSource): string {
  if (source.lag) return ''
  return source.version || (source.unloaded ? '' : bareVersion(release.status?.lastAttemptedRevision ?? ''))
}

/** What a release's own spec asks for. Empty while that cannot be told. */
export function ownVersion(release: HelmRelease, source: ChartSource): string {
  return source.selector.type === 'pin' ? bareVersion(source.selector.version) : offeredVersion(release, source)
}

export function chooseTarget(release: HelmRelease, source: ChartSource, wanted: string): Target {
  const {selector} = source
  const running = bareVersion(deployedEntry(release)?.chartVersion ?? '')
  const offered = offeredVersion(release, source)
  const counts = (version: string): boolean => sameVersion(version, wanted) || countsAs(version, wanted, selector)

  if (restsAt(release, running, offered, counts)) return {version: running}
  const excluded = exclusion(selector, wanted)
  if (excluded) return {excluded}
  if (counts(offered)) return {version: offered}
  if (offered && selector.type === 'fixed')
    return {excluded: pinnedElsewhere(`${source.follows} (${offered})`, bareVersion(wanted))}
  if (selector.type !== 'pin' && isNewer(offered, wanted)) return {excluded: movedPast(offered, bareVersion(wanted))}
  return {version: bareVersion(wanted)}
}

/** Whether a version that counts is deployed and stays so for now, whatever the source holds. */
function restsAt(
  release: HelmRelease,
  running: string,
  offered: string,
  counts: (version: string) => boolean
): boolean {
  if (!counts(running)) return false
  const attempted = release.status?.lastAttemptedRevision ?? running
  if (sameVersion(attempted, running)) return true
  if (conditionOf(release, 'Ready')?.status !== 'False' || !failedAction(release)) return false
  // Without a rollback the objects are partly the failed version's. That is harmless only if it would count too.
  return newestEntry(release)?.status === 'deployed' || (counts(attempted) && !sameVersion(offered, running))
}
