import {parseGoDuration} from '../../../model/duration.js'
import type {KubeObject, Resource} from '../../../model/kubernetes.js'
import type {ObjectRef} from '../../../model/request.js'
import {describe, shortCommit} from '../../../model/words.js'
import type {Context} from '../../context.js'
import {generationIsObserved, refOf} from '../../objects.js'
import {mapTogether, Unavailable, unlessForbidden} from '../../view.js'
import {
  hasCommit,
  isThisRepository,
  laterCommit,
  leadsElsewhere,
  shortRefName,
  shortRevision,
  type GitRef
} from '../git.js'
import {fetching, type Match, type Standing, type Wanted} from '../kind.js'
import {fluxCommand, reconcileRequest, resolveReference, suspension, type FluxReference} from './common.js'
import {gitRepositories, sourceTrouble, unfetchedSpec, type Link, type Source} from './sources.js'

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

/** The objects whose source is a GitRepository of the revision's repository. Throws Unavailable. */
export function findReaders<T extends KubeObject>(
  query: {resource: Resource<T>; namespace: string | undefined},
  sourceOf: (object: T) => FluxReference | undefined,
  context: Context
): Match<T>[] {
  const {view, remarks} = context
  const repositoryOf = (object: T): ObjectRef[] => {
    const reference = sourceOf(object)
    return reference?.kind === gitRepositories.kind ? [resolveReference(reference, object)] : []
  }
  const referred = new Map(view.search(query).flatMap(object => repositoryOf(object).map(ref => [describe(ref), ref])))
  const ours = mapTogether([...referred], ([name, ref]) => {
    const repository = unlessForbidden(() => view.get(gitRepositories, ref.namespace, ref.name))
    if (!(repository instanceof Unavailable)) return isThisRepository(repository?.spec.url, context) ? [name] : []
    remarks.couldNotSearch(repository)
    return []
  }).flat()
  return view
    .search(query, object => repositoryOf(object).some(ref => ours.includes(describe(ref))))
    .map(object => ({object, wanted: {type: 'revision'}}))
}

/** Where a source stands with the awaited commit. Neither field is set where the commit does not concern it. */
export interface CommitSupply {
  /** Why its reader cannot have the commit, for now or for good. */
  lacking?: Standing
  /** It holds the commit, or one that contains it. `excuse` is set for the latter. */
  fetched?: Pick<Standing, 'excuse'>
}

interface Reader {
  resource: Resource
  object: KubeObject & {spec: {suspend?: boolean}}
}

/** A nested reader waits for the commit too, unless its source leads elsewhere. Throws Unavailable. */
export function supplyOfCommit(
  reader: Reader,
  source: Link | undefined,
  wanted: Wanted,
  context: Context
): CommitSupply {
  if (!context.goal.revision || source?.resource !== gitRepositories) return {}
  const {metadata, spec, status} = source.object
  if (!isThisRepository(spec.url, context)) return {}

  const held = status?.artifact?.revision
  if (!unfetchedSpec(source) && hasCommit(held, context)) {
    return {fetched: {excuse: laterCommit(held, context)}}
  }
  const intervalMs = (parseGoDuration(spec.interval ?? '') ?? 0) + FETCH_MS
  const elsewhere = leadsElsewhere(gitRefOf(source.object), {id: metadata.uid ?? '', intervalMs}, context)
  if (!elsewhere) return {lacking: awaitFetch(reader, source.object, context)}
  return wanted.type === 'revision' ? {lacking: elsewhere} : {}
}

function awaitFetch(reader: Reader, repository: Source, {goal, remarks}: Context): Standing {
  const ref = refOf(gitRepositories, repository)
  const {suspend, interval} = repository.spec
  if (reader.object.spec.suspend) return suspension(refOf(reader.resource, reader.object))
  if (suspend) return suspension(refOf(reader.resource, reader.object), ref)

  remarks.requestReconcile(reconcileRequest(gitRepositories, repository))
  const trouble = sourceTrouble(gitRepositories, repository)
  if (trouble) return fetching(trouble, 'Check that Flux may fetch the repository.')
  const held = generationIsObserved(repository) ? shortRevision(repository.status?.artifact?.revision) : ''
  const commit = `commit ${shortCommit(goal.revision)}`
  const holds = held ? `still holds ${held}, not ${commit}` : `has not fetched ${commit} yet`
  return fetching(
    `${describe(ref)} ${holds}${interval ? ` (Flux looks every ${interval})` : ''}`,
    `Run \`${fluxCommand('reconcile', ref)}\` or set \`reconcile: true\`.`
  )
}
