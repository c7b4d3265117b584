// Which chart versions a source's spec lets through.
import {bareVersion, isVersion} from '../../../versions/version.js'
import type {VersionSelector} from '../../common/version-selector.js'
import {gitRefOf} from '../git-repository.js'
import {gitRepositories, helmRepositories, type Source} from '../sources.js'
import type {ChartTemplate} from './resource.js'

export interface Follows {
  /** The selector as reports show it. */
  follows: string
  selector: VersionSelector
}

export const MOVING: VersionSelector = {type: 'moving'}
const FIXED: VersionSelector = {type: 'fixed'}

export function ociFollows({spec}: Source): Follows {
  const {digest, semver, semverFilter: filter, tag} = spec.ref ?? {}
  if (digest) return {follows: `digest ${digest}`, selector: FIXED}
  if (semver) return {follows: `semver ${semver}`, selector: {type: 'range', range: semver, filter}}
  const version = bareVersion(tag ?? '')
  return {follows: `tag ${tag || 'latest'}`, selector: isVersion(version) ? {type: 'pin', version} : MOVING}
}

/** From Git or a bucket the chart's `version` is ignored: whatever is there gets deployed. */
export function chartFollows(
  {version, sourceRef}: Omit<ChartTemplate, 'chart'>,
  upstream: Source | undefined
): Follows {
  if (sourceRef.kind === helmRepositories.kind) return repositoryFollows(version || '*')
  if (sourceRef.kind === gitRepositories.kind && upstream) return gitFollows(upstream)
  return {follows: 'its contents', selector: MOVING}
}

function repositoryFollows(version: string): Follows {
  if (isVersion(version)) return {follows: `version ${version}`, selector: {type: 'pin', version}}
  return {follows: `semver ${version}`, selector: {type: 'range', range: version}}
}

function gitFollows(repository: Source): Follows {
  // A range of Git tags says nothing of the chart versions behind them.
  const {type, follows} = gitRefOf(repository)
  return {follows, selector: type === 'fixed' ? FIXED : MOVING}
}
