// The walk up from a source to the awaited repository. It says how they are tied, not how far a commit has come.
import {conditionOf, flagKey, idOf, lastSegment, mapTogether, namespaceOf, readFrom} from '../../../judge/api/index.js'
import {howToGrant, nameOf, Unavailable, unlessForbidden, type Context} from '../../../judge/api/index.js'
import type {RevisionTarget} from '../../../model/goal.js'
import {commitIn, isRepository, repositoryAddress} from '../../common/git.js'
import {artifactGenerators, sourcesOfOutput, type ArtifactGenerator} from '../artifact-generator.js'
import {resolveReference, type FluxReference} from '../common.js'
import {externalArtifacts, gitRepositories, helmCharts, ociRepositories} from '../sources.js'
import {ORIGIN_REVISION, ORIGIN_SOURCE, revisionOf, sourceToMatch, type Source} from '../sources.js'
import {isOfOurHistory, strangerContains} from './history.js'

/** How a source gets the repository's commits. Each of `inputs` is tied to the repository too. */
export type Lineage = {source: Source} & (
  | {via: 'checkout' | 'mirror'}
  /** `denial` is set where a generator that we may not read does the pushing. */
  | {via: 'push'; denial?: Unavailable}
  | {via: 'include'; inputs: Lineage[]}
  | {via: 'chart'; input: Lineage}
  | {via: 'generator'; generator: ArtifactGenerator; inputs: Lineage[]}
)

export type LineageVia<Via extends Lineage['via']> = Lineage & {via: Via}

export interface Walk {
  revision: RevisionTarget
  context: Context
}

// Far more than anyone chains. It also ends a cycle.
const LONGEST_CHAIN = 6

const NAMED_OURS = flagKey()

/** Undefined for a source with no tie to the repository. Throws Unavailable. */
export function lineageOf(source: Source | undefined, walk: Walk, depth = 0): Lineage | undefined {
  if (!source || depth > LONGEST_CHAIN) return undefined
  const tiedAmong = (references: readonly FluxReference[]): Lineage[] =>
    mapTogether(references, reference =>
      lineageOf(sourceToMatch(resolveReference(reference, source), walk.context), walk, depth + 1)
    ).filter(input => input !== undefined)

  return readFrom(source, (): Lineage | undefined => {
    switch (source.kind) {
      case gitRepositories.kind:
        return ofGitRepository(source, tiedAmong, walk)
      case ociRepositories.kind:
        return isPushedFromOurs(source, walk) ? {via: 'push', source} : undefined
      case externalArtifacts.kind:
        return ofExternalArtifact(source, tiedAmong, walk)
      case helmCharts.kind: {
        const [input] = tiedAmong(gitSourceOfChart(source))
        return input && {via: 'chart', source, input}
      }
      default:
        return undefined
    }
  })
}

type TiedAmong = (references: readonly FluxReference[]) => Lineage[]

function ofGitRepository(source: Source, tiedAmong: TiedAmong, walk: Walk): Lineage | undefined {
  if (isRepository(source.spec.url, walk.revision.repository)) return {via: 'checkout', source}
  if (isMirror(source, walk)) return {via: 'mirror', source}
  const inputs = tiedAmong(source.spec.include?.map(({repository: {name}}) => ({kind: source.kind, name})) ?? [])
  return inputs.length > 0 ? {via: 'include', source, inputs} : undefined
}

/** A hash is the same in every copy of a repository. One that fails on the commit names it only in its condition. */
function isMirror(source: Source, {revision, context}: Walk): boolean {
  const held = commitIn(revisionOf(source))
  const texts = [held, source.spec.ref?.commit, conditionOf(source, 'Ready')?.message]
  const namesOurs = texts.some(text => text?.includes(revision.commit))
  if (context.memory.seen(NAMED_OURS, idOf(source), namesOurs)) return true
  const shortName = (url = ''): string => lastSegment(repositoryAddress(url)).toLowerCase()
  const isNamesake = shortName(source.spec.url) === shortName(revision.repository)
  return isNamesake && held !== '' && strangerContains(held, revision, context) === true
}

function ofExternalArtifact(source: Source, tiedAmong: TiedAmong, walk: Walk): Lineage | undefined {
  const {revision, context} = walk
  const {sourceRef} = source.spec
  const generator = unlessForbidden(() =>
    sourceRef?.kind === artifactGenerators.kind
      ? context.view.get(artifactGenerators, sourceRef.namespace || namespaceOf(source), sourceRef.name)
      : undefined
  )
  if (generator && !(generator instanceof Unavailable)) {
    const inputs = tiedAmong(readFrom(generator, () => sourcesOfOutput(generator, source.metadata.name)))
    return inputs.length > 0 ? {via: 'generator', source, generator, inputs} : undefined
  }
  const commit = commitIn(originOf(source))
  const isOurs = isPushedFromOurs(source, walk) || (commit !== '' && isOfOurHistory(commit, revision, context))
  if (isOurs) return {via: 'push', source, denial: generator}
  if (generator) {
    const message = `${generator.message}, so ${nameOf(source)} may be made from this repository and lack the commit`
    context.remarks.unverified(message, howToGrant(generator))
  }
  return undefined
}

/** `helm push` names a chart's repository too, but no commit: such a chart is released, and does not follow a branch. */
export function isPushedFromOurs(source: Source, {revision, context}: Walk): boolean {
  const commit = commitIn(originOf(source))
  if (context.memory.seen(NAMED_OURS, idOf(source), commit === revision.commit)) return true
  return commit !== '' && isRepository(source.status?.artifact?.metadata?.[ORIGIN_SOURCE], revision.repository)
}

/** The revision that an artifact was made from, as its maker wrote it. */
export function originOf(source: Source): string {
  return source.status?.artifact?.metadata?.[ORIGIN_REVISION] ?? revisionOf(source)
}

export function gitSourceOfChart({spec: {sourceRef}}: Source): FluxReference[] {
  return sourceRef?.kind === gitRepositories.kind ? [sourceRef] : []
}
