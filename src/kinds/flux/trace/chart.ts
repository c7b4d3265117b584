// A commit's way through a HelmChart. Unless told otherwise, Flux builds a chart in Git again only for a new version.
import {conditionOf, fetching, flagKey, idOf, nameOf, timerKey, type Status} from '../../../judge/api/index.js'
import {listSome, shortCommit} from '../../../model/words.js'
import {desiredCommit} from '../../common/desired.js'
import {shortRevision} from '../../common/git.js'
import {suspension} from '../common.js'
import {revisionOf, sourceTrouble, storedAt, unfetchedSpec, type Source} from '../sources.js'
import type {LineageVia} from './lineage.js'
import {changedIn, partsOfChart, versionFileOf} from './paths.js'
import {hurry, type Arrived, type Progress, type Trail} from './progress.js'

type Built = LineageVia<'chart'>

// The same commit may set `reconcileStrategy`, which has to pass through a Kustomization and the release first.
const NEW_SPEC_MS = 30_000

const BUILT = flagKey()
const LEFT_UNBUILT = flagKey()
const NO_BUMP = timerKey()

/** `arrived` is of the chart's repository. */
export function throughChart(lineage: Built, arrived: Arrived, trail: Trail): Progress {
  const {commit, fetchedAt} = arrived
  const lacking = awaitBuild(lineage, trail) ?? awaitBump(lineage, arrived, trail)
  return lacking ? {lacking} : {commit, fetchedAt}
}

/** For a chart whose repository lacks the commit. Whatever comes with the commit, this version was built without it. */
export function noteUnbuilt({source: chart, input}: Built, {revision, context}: Trail): void {
  const held = revisionOf(input.source)
  const isOfHeld = chart.status?.observedSourceArtifactRevision === held && holdsWhatItBuilt(chart)
  if (input.via === 'include' || !isOfHeld || desiredCommit(revision, context.view).accepts(held)) return
  context.memory.seen(LEFT_UNBUILT, idOf(chart, revisionOf(chart)), true)
}

/** The files of the chart that the awaited commit changed. Null where that cannot be told. Throws Unavailable. */
export function changedInChart({source, input}: Built, {revision, context}: Trail): string[] | null {
  const files = changedIn(input, revision.commit, revision, context)
  return files && partsOfChart(source, files)
}

function awaitBuild({source: chart, input}: Built, trail: Trail): Status | undefined {
  const newest = revisionOf(input.source)
  const {observedSourceArtifactRevision: seen = newest} = chart.status ?? {}
  if (seen === newest && holdsWhatItBuilt(chart) && !unfetchedSpec(chart)) return undefined
  if (chart.spec.suspend) return suspension(trail.reader, chart)
  const lag = seen === newest ? 'is building the chart' : `has not been built from ${shortRevision(newest)} yet`
  return fetching(sourceTrouble(chart) || unfetchedSpec(chart) || `${nameOf(chart)} ${lag}`)
}

/** It names the new source before it has built it, and turns Ready one write before it names the new artifact. */
function holdsWhatItBuilt(chart: Source): boolean {
  const {status, message = ''} = conditionOf(chart, 'Ready') ?? {}
  const [, built = revisionOf(chart)] = / chart with version '([^']+)'/.exec(message) ?? []
  return status === 'True' && built === revisionOf(chart)
}

/** For a chart that Flux is done with. Set if the commit changed it and what runs was built before. */
function awaitBump(lineage: Built, arrived: Arrived, trail: Trail): Status | undefined {
  const {source: chart, input} = lineage
  const {revision, context, deployedAt = Infinity} = trail
  const {memory, remarks} = context
  // The revision of a repository does not move with what it includes.
  if (chart.spec.reconcileStrategy === 'Revision' && input.via !== 'include') return undefined
  const isRebuilt = storedAt(chart) >= storedAt(input.source)
  const isReleased = isRebuilt && deployedAt >= storedAt(input.source)
  if (memory.seen(BUILT, idOf(chart, nameOf(trail.reader)), isReleased)) return undefined

  const changed = changedInChart(lineage, trail)
  if (!changed && !isRebuilt) {
    remarks.unverified(
      `${nameOf(chart)} was not built again, and GitHub does not list all files of commit ${shortCommit(revision.commit)}`,
      'Set `reconcileStrategy: Revision`, with which Flux builds the chart at every commit.'
    )
  }
  if (!changed?.length) return undefined

  const isLater = arrived.commit !== revision.commit
  const wasUnbuilt = memory.seen(LEFT_UNBUILT, idOf(chart, revisionOf(chart)))
  // Flux builds the same version again after a restart or an edit of the spec, and Helm does not upgrade for that.
  // Under a later commit, the time of the build no longer tells whether it came after ours.
  if ((isRebuilt || isLater) && !wasUnbuilt) {
    const sinceOurs = changedIn(input, arrived.commit, revision, context)
    if (sinceOurs?.includes(versionFileOf(chart)) ?? true) return undefined
  }
  // A repository that includes ours wakes no chart, which may yet find a new version at its own interval.
  if (input.via === 'include') hurry(chart, trail)
  const isFinal = memory.seen(LEFT_UNBUILT, idOf(chart, revisionOf(chart)), !isLater && input.via !== 'include')
  return notBumped(chart, changed, isFinal, trail)
}

/** A bot may bump the version in the next commit, so that gets `follow-timeout` to come. */
function notBumped(chart: Source, changed: string[], isFinal: boolean, {revision, context}: Trail): Status {
  const {memory, policy, timeIsUp} = context
  const status = fetching(
    `commit ${shortCommit(revision.commit)} changes ${listSome(changed, 2)}, but the chart's version is still ` +
      `${revisionOf(chart)}, so Flux does not deploy that`,
    `Bump \`version\` in ${versionFileOf(chart)}, or set \`reconcileStrategy: Revision\` beside the chart's \`sourceRef\`.`
  )
  if (!isFinal) return status
  const hasLasted = (ms: number): boolean => memory.heldFor(NO_BUMP, idOf(chart), ms)
  if (hasLasted(Math.max(policy.followTimeoutMs, NEW_SPEC_MS))) return {...status, state: 'failed'}
  return {...status, attemptFailed: hasLasted(NEW_SPEC_MS) || timeIsUp}
}
