import {fetching, flagKey, idOf, type Context, type Status} from '../../judge/api/index.js'
import type {RevisionTarget} from '../../model/goal.js'
import {shortCommit} from '../../model/words.js'
import {desiredCommit} from '../common/desired.js'
import {commitIn, isRepository, leadsElsewhere, shortRevision} from '../common/git.js'
import {syncOfSpec, type DesiredSync} from './desired.js'
import {REFRESH_STEP} from './refresh.js'
import {revisionsOf, sourcesOf, type Application, type ApplicationSource} from './resource.js'
import {gitRefOf, typeOf} from './sources.js'
import {comparedRevisions} from './status.js'

// By default Argo CD polls within three minutes, and its repository server caches for three more.
const LOOKS_WITHIN_MS = 360_000

const MIRRORS = flagKey()

/** The places of the sources that are in this repository. */
export function placesIn({spec}: Application, repository: string): number[] {
  return sourcesOf(spec).flatMap((source, index) =>
    typeOf(source) === 'git' && isRepository(source.repoURL, repository) ? [index] : []
  )
}

/** Whether a source is the repository or a mirror of it, or an artifact that is tagged with the commit. */
export function readsCommit(application: Application, revision: RevisionTarget, context: Context): boolean {
  return gitPlaces(application, revision, context).length > 0 || placeOfArtifact(application, revision) >= 0
}

/** Every source in this repository has to have the commit, except those that lead elsewhere. Throws Unavailable. */
export function syncOfCommit(application: Application, revision: RevisionTarget, context: Context): DesiredSync {
  const desired = desiredCommit(revision, context.view)
  const compared = comparedRevisions(application)
  const places = gitPlaces(application, revision, context).map(index => {
    const source = sourcesOf(application.spec)[index] ?? {}
    const has = desired.accepts(compared[index])
    return {index, has, elsewhere: has ? undefined : neverBrings(source, idOf(application, index), revision, context)}
  })
  const following = places.filter(({elsewhere}) => !elsewhere)
  const artifact = placeOfArtifact(application, revision)
  if (following.length === 0 && artifact >= 0) return syncOfSpec(application, artifact)

  const behind = following.find(({has}) => !has)
  const {index = 0, elsewhere} = behind ?? following[0] ?? places[0] ?? {}
  const held = shortRevision(revisionsOf(application.status?.sync)[index])
  const commit = `commit ${shortCommit(revision.commit)}`
  return {
    index,
    lacking: behind ? fetching(`Argo CD still sees ${held}, not ${commit}`, REFRESH_STEP) : elsewhere,
    isAskedFor: gitRefOf(sourcesOf(application.spec)[index] ?? {}).type === 'fixed',
    accepts: revisions => following.every(place => desired.accepts(revisions[place.index])),
    later: revisions =>
      following.some(place => commitIn(revisions[place.index]) === revision.commit)
        ? undefined
        : desired.later(revisions[index]),
    name: revisions => shortRevision(revisions[index]),
    wasAttempted: ({revisions}) => revisions.includes(revision.commit)
  }
}

/** Why a source that lacks the commit will not get it. Throws Unavailable. */
export function neverBrings(
  source: ApplicationSource,
  id: string,
  revision: RevisionTarget,
  context: Context
): Status | undefined {
  return leadsElsewhere(gitRefOf(source), {id, intervalMs: LOOKS_WITHIN_MS}, revision, context)
}

/** A source at another address is a mirror once it has shown the commit's hash. */
function gitPlaces(application: Application, {repository, commit}: RevisionTarget, {memory}: Context): number[] {
  const {spec, status} = application
  const records = [status?.sync, status?.operationState?.syncResult, ...(status?.history ?? [])]
  return sourcesOf(spec).flatMap((source, index) => {
    if (typeOf(source) !== 'git') return []
    const hasShown = source.targetRevision === commit || records.some(record => revisionsOf(record)[index] === commit)
    const isOurs =
      isRepository(source.repoURL, repository) || memory.seen(MIRRORS, idOf(application, source.repoURL), hasShown)
    return isOurs ? [index] : []
  })
}

/** An Application shows nothing of an artifact's annotations, so only a tag or a chart version can name a commit. */
function placeOfArtifact(application: Application, {commit}: RevisionTarget): number {
  const compared = comparedRevisions(application)
  return sourcesOf(application.spec).findIndex((source, index) => {
    const type = typeOf(source)
    const tags = type === 'git' ? [] : [source.targetRevision, type === 'helm' ? compared[index] : undefined]
    // `git describe` puts a g before the hash.
    const words = tags.flatMap(tag => tag?.split(/[^\da-z]+/i) ?? []).map(word => word.replace(/^g/, ''))
    return words.some(word => word.length >= 7 && commit.startsWith(word))
  })
}
