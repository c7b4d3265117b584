import {
  fetching,
  generationIsObserved,
  idOf,
  nameOf,
  readFrom,
  readingOnce,
  refKey,
  revisionWanted
} from '../../judge/api/index.js'
import type {Context, DeployerKind, Status, Wanted} from '../../judge/api/index.js'
import {parseGoDuration} from '../../model/duration.js'
import type {RevisionTarget} from '../../model/goal.js'
import type {KubeObject} from '../../model/kubernetes.js'
import {shortCommit} from '../../model/words.js'
import {desiredCommit, type Desired} from '../common/desired.js'
import {isRepository, leadsElsewhere, shortRefName, shortRevision, type GitRef} from '../common/git.js'
import {fluxCommand, resolveReference, suspension, type FluxReference} from './common.js'
import {gitRepositories, requestFetch, revisionOf, sourceToMatch, sourceTrouble, unfetchedSpec} from './sources.js'
import type {Source} from './sources.js'

// Beyond its interval, a source needs time for Flux's jitter and for the fetch itself.
const FETCH_MS = 30_000

export function gitRefOf(repository: Source | undefined): GitRef {
  const {commit, name, semver, tag, branch} = repository?.spec.ref ?? {}
  if (commit) return {type: 'fixed', name: commit, follows: `commit ${commit}`}
  if (name) {
    return {type: name.startsWith('refs/tags/') ? 'fixed' : 'moving', name: shortRefName(name), follows: `ref ${name}`}
  }
  if (semver) return {type: 'range', name: semver, follows: `Git tags ${semver}`}
  if (tag) return {type: 'fixed', name: tag, follows: `tag ${tag}`}
  return {type: 'moving', name: branch || 'master', follows: `branch ${branch || 'master'}`}
}

/** Matches the objects whose source is a GitRepository of the revision's repository. */
export function matchReaders<T extends KubeObject>(
  sourceOf: (object: T) => FluxReference | undefined
): DeployerKind<T>['matchRevision'] {
  return ({repository}, context) => {
    const once = readingOnce<boolean>()
    return object => {
      const reference = sourceOf(object)
      if (reference?.kind !== gitRepositories.kind) return false
      const ref = resolveReference(reference, object)
      return once(refKey(ref), () => {
        const source = sourceToMatch(ref, context)
        return source !== undefined && readFrom(source, () => isRepository(source.spec.url, repository))
      })
    }
  }
}

type Reader = KubeObject & {spec: {suspend?: boolean}}

/**
 * The awaited commit, for a reader of its repository; undefined where it does not concern the reader.
 * A nested reader waits for the commit too, unless its source leads elsewhere. Throws Unavailable.
 */
export function desiredOfRepository(
  reader: Reader,
  source: Source | undefined,
  wanted: Wanted,
  context: Context
): Desired | undefined {
  const revision = revisionWanted(wanted)
  if (!revision || source?.kind !== gitRepositories.kind) return undefined
  if (!isRepository(source.spec.url, revision.repository)) return undefined

  const desired = desiredCommit(revision, context.view)
  if (!unfetchedSpec(source) && desired.accepts(revisionOf(source))) return desired
  const intervalMs = (parseGoDuration(source.spec.interval ?? '') ?? 0) + FETCH_MS
  const elsewhere = leadsElsewhere(gitRefOf(source), {id: idOf(source), intervalMs}, revision, context)
  if (elsewhere && wanted.type === 'spec') return undefined
  return {...desired, lacking: elsewhere ?? awaitFetch(reader, source, revision, context)}
}

function awaitFetch(reader: Reader, repository: Source, revision: RevisionTarget, context: Context): Status {
  const {suspend, interval} = repository.spec
  if (reader.spec.suspend) return suspension(reader)
  if (suspend) return suspension(reader, repository)

  requestFetch(repository, context)
  const trouble = sourceTrouble(repository)
  if (trouble) return fetching(trouble, 'Check that Flux may fetch the repository.')
  const held = generationIsObserved(repository) ? shortRevision(repository.status?.artifact?.revision) : ''
  const commit = `commit ${shortCommit(revision.commit)}`
  const holds = held ? `still holds ${held}, not ${commit}` : `has not fetched ${commit} yet`
  return fetching(
    `${nameOf(repository)} ${holds}${interval ? ` (Flux looks every ${interval})` : ''}`,
    `Run \`${fluxCommand('reconcile', repository)}\` or set \`reconcile: true\`.`
  )
}
