// A commit's way through an ArtifactGenerator into an ExternalArtifact.
import {causeOf, conditionOf, fetching, idOf, mapTogether, nameOf, timeOf, timerKey} from '../../../judge/api/index.js'
import type {Status} from '../../../judge/api/index.js'
import type {Condition} from '../../../model/kubernetes.js'
import {shortCommit} from '../../../model/words.js'
import {commitIn} from '../../common/git.js'
import {artifactGenerators, digestOfSources, isDisabled, outputsNamed, RECONCILE_SWITCH} from '../artifact-generator.js'
import {requestOnceIdle, resolveReference} from '../common.js'
import {revisionOf, sourceToMatch, storedAt} from '../sources.js'
import {originOf, type LineageVia} from './lineage.js'
import type {Arrived, Progress, Trail} from './progress.js'

type Generated = LineageVia<'generator'>

// A source that changes during a run starts the next one at once.
const NEXT_RUN_MS = 30_000

const AT_REST = timerKey()

/** `arrived` is of the generator's sources. */
export function throughGenerator(lineage: Generated, arrived: Arrived, trail: Trail): Progress {
  const {source, inputs} = lineage
  const commit = commitOfOutput(lineage, arrived, trail)
  if (!commit) return {lacking: awaitGenerator(lineage, arrived, trail)}
  const isUnannounced =
    borrowsRevision(lineage) && !inputs.some(input => revisionOf(input.source) === revisionOf(source))
  return {commit, fetchedAt: arrived.fetchedAt, unannouncedAt: isUnannounced ? storedAt(source) : undefined}
}

function borrowsRevision({generator, source}: Generated): boolean {
  return outputsNamed(generator, source.metadata.name).some(({revision}) => revision)
}

/** The awaited or later commit that the artifact was made from; empty if it was not. */
function commitOfOutput(lineage: Generated, arrived: Arrived, trail: Trail): string {
  const {source, inputs} = lineage
  const ready = readyAtPresentSpec(lineage)
  // An origin names one source, and not what that includes.
  const isTold = inputs.length === 1 && inputs[0]?.via !== 'include'
  const origin = isTold ? commitIn(originOf(source)) : ''
  // It may be failing on a later commit, with ours made before.
  if (ready?.status === 'False') return origin === trail.revision.commit && origin !== arrived.commit ? origin : ''
  if (ready?.status !== 'True' || !isAsListed(lineage)) return ''
  return origin === arrived.commit || hasRunOnPresentSources(lineage, ready, trail) ? arrived.commit : ''
}

/** The two are read apart, so the artifact may be from before the run that the generator tells of. */
function isAsListed({generator, source}: Generated): boolean {
  const listed = generator.status?.inventory?.find(({name}) => name === source.metadata.name)
  return !listed || listed.digest === source.status?.artifact?.digest
}

/** It has no `observedGeneration` but its conditions'. */
function readyAtPresentSpec({generator}: Generated): Condition | undefined {
  const ready = conditionOf(generator, 'Ready')
  return (ready?.observedGeneration ?? Infinity) >= (generator.metadata.generation ?? 0) ? ready : undefined
}

function hasRunOnPresentSources({generator, inputs}: Generated, ready: Condition, {context}: Trail): boolean {
  const sources = mapTogether(generator.spec.sources ?? [], reference => {
    return [reference.alias, sourceToMatch(resolveReference(reference, generator), context)] as const
  })
  if (generator.status?.observedSourcesDigest === digestOfSources(sources)) return true
  // The digest also takes in where each artifact is served, which can change without a run.
  const finishedAt = timeOf(ready.lastTransitionTime) ?? 0
  const isNewer = inputs.every(input => finishedAt > storedAt(input.source))
  return isNewer && context.memory.heldFor(AT_REST, idOf(generator, finishedAt), NEXT_RUN_MS, finishedAt)
}

function awaitGenerator(lineage: Generated, arrived: Arrived, {reader, revision, context}: Trail): Status {
  const {generator, source, inputs} = lineage
  const name = nameOf(generator)
  if (isDisabled(generator)) {
    const nextStep = `Remove its annotation \`${RECONCILE_SWITCH}\`.`
    return {state: 'suspended', message: `${name} is disabled`, nextStep}
  }
  const ready = readyAtPresentSpec(lineage)
  if (ready?.status === 'False') {
    const failedAt = timeOf(ready.lastTransitionTime) ?? 0
    const isOfOurs = arrived.commit === revision.commit && inputs.every(input => failedAt > storedAt(input.source))
    const failing = fetching(`${name} is failing: ${causeOf(ready)}`, 'Mend the cause in a new commit.')
    return {...failing, attemptFailed: isOfOurs && ready.reason === 'BuildFailed'}
  }
  if (ready?.status !== 'Unknown' && !reader.spec.suspend) requestOnceIdle(artifactGenerators, generator, context)
  return fetching(
    `${name} has not made ${nameOf(source)} from commit ${shortCommit(arrived.commit)} yet`,
    'Check that source-watcher runs, or set `reconcile: true`.'
  )
}
