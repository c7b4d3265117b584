// A commit's way into a GitRepository: by a checkout of the repository or of a mirror, or by `include`.
import {fetching, generationIsObserved, idOf, nameOf, type Status} from '../../../judge/api/index.js'
import {parseGoDuration} from '../../../model/duration.js'
import {shortCommit} from '../../../model/words.js'
import {desiredCommit} from '../../common/desired.js'
import {commitIn, leadsElsewhere, shortRevision} from '../../common/git.js'
import {fluxCommand, suspension} from '../common.js'
import {gitRefOf} from '../git-repository.js'
import {revisionOf, sourceTrouble, storedAt, unfetchedSpec, type Source} from '../sources.js'
import type {LineageVia} from './lineage.js'
import {hurry, type Arrived, type Progress, type Trail} from './progress.js'

// Beyond its interval, a source needs time for Flux's jitter and for the fetch itself.
const FETCH_MS = 30_000

export function throughCheckout({source, via}: LineageVia<'checkout' | 'mirror'>, trail: Trail): Progress {
  const {revision, context} = trail
  const held = revisionOf(source)
  if (!unfetchedSpec(source) && desiredCommit(revision, context.view).accepts(held)) {
    return {commit: commitIn(held), fetchedAt: storedAt(source)}
  }
  const intervalMs = (parseGoDuration(source.spec.interval ?? '') ?? 0) + FETCH_MS
  // A mirror has named the commit, and its branches need not be named as GitHub's are.
  const elsewhere =
    via === 'mirror' ? undefined : leadsElsewhere(gitRefOf(source), {id: idOf(source), intervalMs}, revision, context)
  const commit = `commit ${shortCommit(revision.commit)}`
  const old = generationIsObserved(source) ? shortRevision(held) : ''
  const lag = old ? `still holds ${old}, not ${commit}` : `has not fetched ${commit} yet`
  return {lacking: elsewhere ?? awaitFetch(source, lag, trail)}
}

/** `arrived` is of the included repositories. The one that includes them looks at them only at its own interval. */
export function throughInclude({source, inputs}: LineageVia<'include'>, arrived: Arrived, trail: Trail): Progress {
  const {include = []} = source.spec
  const isBehind = include.some(({repository}, index) => {
    const input = inputs.find(each => each.source.metadata.name === repository.name)
    return input && source.status?.includedArtifacts?.[index]?.revision !== revisionOf(input.source)
  })
  if (!isBehind && !unfetchedSpec(source)) return {...arrived, unannouncedAt: storedAt(source)}
  return {lacking: awaitFetch(source, `has not included commit ${shortCommit(arrived.commit)} yet`, trail)}
}

function awaitFetch(repository: Source, lag: string, trail: Trail): Status {
  const {suspend, interval} = repository.spec
  if (suspend) return suspension(trail.reader, repository)

  hurry(repository, trail)
  const trouble = sourceTrouble(repository)
  if (trouble) return fetching(trouble, 'Check that Flux may fetch the repository.')
  return fetching(
    `${nameOf(repository)} ${lag}${interval ? ` (Flux looks every ${interval})` : ''}`,
    `Run \`${fluxCommand('reconcile', repository)}\` or set \`reconcile: true\`.`
  )
}
