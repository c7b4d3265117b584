// A commit's way into an artifact whose maker we cannot watch, such as a workflow with `flux push artifact`.
import {fetching, howToGrant, nameOf, notFollowing, type Status} from '../../../judge/api/index.js'
import {shortCommit} from '../../../model/words.js'
import {isVersion} from '../../../versions/version.js'
import {desiredCommit} from '../../common/desired.js'
import {commitIn, contains, shortRefName, shortRevision} from '../../common/git.js'
import {suspension} from '../common.js'
import {sourceTrouble, storedAt, unfetchedSpec, type Source} from '../sources.js'
import {originOf, type LineageVia} from './lineage.js'
import {hurry, type Progress, type Trail} from './progress.js'

export function throughPush({source, denial}: LineageVia<'push'>, trail: Trail): Progress {
  const {revision, context} = trail
  const origin = originOf(source)
  const unfetched = unfetchedSpec(source)
  if (!unfetched && desiredCommit(revision, context.view).accepts(origin)) {
    return {commit: commitIn(origin), fetchedAt: storedAt(source)}
  }
  const elsewhere = unfetched ? undefined : (pinOf(source, trail) ?? otherBranchOf(origin, trail))
  if (elsewhere) return {lacking: elsewhere}
  if (source.spec.suspend) return {lacking: suspension(trail.reader, source)}

  hurry(source, trail)
  const obstacle = sourceTrouble(source) || unfetched
  if (obstacle) return {lacking: fetching(obstacle, 'Check that the artifact is pushed and that Flux may pull it.')}
  const {interval} = source.spec
  const ours = `commit ${shortCommit(revision.commit)}`
  const lag = `${nameOf(source)} still holds an artifact of ${shortRevision(origin)}, not of ${ours}`
  const waiting = denial
    ? fetching(`${lag}, and its generator was not seen: ${denial.message}`, howToGrant(denial))
    : fetching(
        `${lag}${interval ? ` (Flux looks every ${interval})` : ''}`,
        'Push an artifact of every commit before this step and set `reconcile: true`, or raise `follow-timeout`.'
      )
  return {lacking: {...waiting, fromOutside: true}}
}

/** Nobody pushes another commit under a version, or under the hash of the commit that is there. */
function pinOf(source: Source, {revision}: Trail): Status | undefined {
  const {digest, semver, tag = ''} = source.spec.ref ?? {}
  const held = shortCommit(commitIn(originOf(source)))
  const isFixedTag = !semver && (isVersion(tag) || (held !== '' && tag.includes(held)))
  if (!digest && !isFixedTag) return undefined
  const ours = `commit ${shortCommit(revision.commit)}`
  const pin = digest ? `digest ${shortRevision(digest)}` : `tag ${tag}`
  return notFollowing(`is pinned to ${pin}, which does not contain ${ours}`, `Move the pin to an artifact of ${ours}.`)
}

/** A name with a digit may be a Git tag or a pull request, which says nothing of what is pushed next. */
function otherBranchOf(origin: string, {revision, context}: Trail): Status | undefined {
  const branch = shortRefName(/^(\D+)(?:@sha1:|\/)[\da-f]{40}$/.exec(origin)?.[1] ?? '')
  if (!branch || origin.startsWith('refs/tags/') || contains(branch, revision.commit, context.view)) return undefined
  const ours = `commit ${shortCommit(revision.commit)}`
  return notFollowing(
    `follows artifacts of branch ${branch}, which does not contain ${ours}`,
    `Bring ${ours} to ${branch}.`
  )
}
