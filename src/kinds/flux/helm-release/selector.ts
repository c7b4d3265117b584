// Which chart versions a source's spec lets through.
import {isVersion} from '../../../versions/version.js'
import {selectorOfRef, type VersionSelector} from '../../common/version-selector.js'
import {gitRefOf} from '../git-repository.js'
import {gitRepositories, helmRepositories, type Source} from '../sources.js'
import type {ChartTemplate} from './resource.js'

export function ociSelector({spec}: Source): VersionSelector {
  const {digest, semver, semverFilter: filter, tag} = spec.ref ?? {}
  if (digest) return {type: 'fixed', follows: `digest ${digest}`}
  if (semver) return {type: 'range', range: semver, filter, follows: `semver ${semver}`}
  const [version, follows] = [tag ?? '', `tag ${tag || 'latest'}`]
  return isVersion(version) ? {type: 'pin', version, follows} : {type: 'moving', follows}
}

/** From Git or a bucket the chart's `version` is ignored: whatever is there gets deployed. */
export function chartSelector(asked: Omit<ChartTemplate, 'chart'>, upstream: Source | undefined): VersionSelector {
  const {kind} = asked.sourceRef
  if (kind === gitRepositories.kind && upstream) return selectorOfRef(gitRefOf(upstream))
  if (kind !== helmRepositories.kind) return {type: 'moving', follows: 'its contents'}
  const version = asked.version || '*'
  if (isVersion(version)) return {type: 'pin', version, follows: `version ${version}`}
  return {type: 'range', range: version, follows: `semver ${version}`}
}
