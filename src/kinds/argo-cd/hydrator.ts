import {fetching, idOf, timeOf, timerKey, valueKey, type Context, type Status} from '../../judge/api/index.js'
import type {RevisionTarget} from '../../model/goal.js'
import {shortCommit} from '../../model/words.js'
import {desiredCommit} from '../common/desired.js'
import {contains, isRepository, shortRevision} from '../common/git.js'
import {countAttempts, retrying} from '../common/retries.js'
import {neverBrings, placesIn, syncOfCommit} from './desired-commit.js'
import {syncOfSpec, type DesiredSync} from './desired.js'
import {hasGeneratePaths, leavesAlone} from './generate-paths.js'
import {REFRESH_STEP} from './refresh.js'
import {sourcesOf, type Application, type Hydration} from './resource.js'
import {comparedRevisions} from './status.js'

// The hydrator notes a commit before it queues the work, so only time shows that it has found nothing to do.
const HYDRATION_BEGINS_WITHIN_MS = 120_000

const NOT_BEGUN = timerKey()
const FIRST_FAILURE = valueKey<number>()

// How it works: https://github.com/argoproj/argo-cd/blob/37ee009/controller/hydrator/hydrator.go
export function hydratesFrom({spec}: Application, repository: string): boolean {
  return isRepository(spec.sourceHydrator?.drySource?.repoURL, repository)
}

/** The hydrator has to render the commit, and Argo CD to sync the commit that it makes of that. Throws Unavailable. */
export function syncOfDryCommit(application: Application, revision: RevisionTarget, context: Context): DesiredSync {
  const {view} = context
  const dry = desiredCommit(revision, view)
  const hydrated = lastHydration(application)
  const drySha = hydrated && hydratedUpTo(application, hydrated, sha => dry.accepts(sha), context)
  const isInOurs = placesIn(application, revision.repository).length > 0
  if (!drySha) {
    const source = application.spec.sourceHydrator?.drySource ?? {}
    const elsewhere = neverBrings(source, idOf(application, 'dry'), revision, context)
    // The commit may be one of the branch that is synced, such as a promotion.
    if (elsewhere && isInOurs) return syncOfCommit(application, revision, context)
    const lacking = elsewhere ?? awaitCommit(application, revision, context)
    return {...syncOfSpec(application), lacking, look: 'hydrate'}
  }

  const {hydratedSHA = ''} = hydrated
  const accepts = ([sha = '']: readonly string[]): boolean =>
    sha !== '' && (sha === hydratedSHA || (isInOurs && contains(sha, hydratedSHA, view)))
  return {
    index: 0,
    lacking: accepts(comparedRevisions(application)) ? undefined : awaitBranch(application, drySha, hydratedSHA),
    isAskedFor: true,
    accepts,
    later: revisions => (accepts(revisions) ? dry.later(drySha) : undefined),
    name: revisions => shortRevision(accepts(revisions) ? drySha : revisions[0]),
    wasAttempted: ({revisions}) => drySha === revision.commit && revisions.includes(hydratedSHA)
  }
}

/** For an Application at its own spec, which a hydrator may have yet to render. */
export function syncOfHydratedSpec(application: Application, context: Context): DesiredSync {
  const {spec, status} = application
  const desired = syncOfSpec(application)
  if (!spec.sourceHydrator) return desired
  const current = status?.sourceHydrator?.currentOperation
  if (!lastHydration(application)) {
    const hasFailed = current?.phase === 'Failed' && isOfPresentSpec(current, application)
    const lacking = hasFailed
      ? failing(application, current, 'its spec', context)
      : fetching('its present spec has not been hydrated yet')
    return {...desired, lacking, look: 'hydrate'}
  }
  const isUnseen = (timeOf(status?.reconciledAt) ?? 0) < (timeOf(current?.finishedAt) ?? 0)
  if (current?.phase !== 'Hydrated' || !isUnseen || current.hydratedSHA === comparedRevisions(application)[0])
    return desired
  return {...desired, lacking: fetching('Argo CD has not looked at the hydrated branch yet', REFRESH_STEP)}
}

function lastHydration(application: Application): Hydration | undefined {
  const last = application.status?.sourceHydrator?.lastSuccessfulOperation
  return last && isOfPresentSpec(last, application) ? last : undefined
}

function isOfPresentSpec({sourceHydrator}: Hydration, {spec}: Application): boolean {
  return sourceHydrator?.fingerprint === spec.sourceHydrator?.fingerprint
}

/** The wanted dry commit that the hydration stands for: its own, or a later one that leaves its paths alone. */
function hydratedUpTo(
  application: Application,
  {drySHA: from = ''}: Hydration,
  isWanted: (sha: string) => boolean,
  {view, memory}: Context
): string | undefined {
  if (isWanted(from)) return from
  const {lastComparedDryRevision: to = '', currentOperation} = application.status?.sourceHydrator ?? {}
  if (!hasGeneratePaths(application) || currentOperation?.phase !== 'Hydrated' || !isWanted(to)) return undefined
  const isSkipped =
    leavesAlone(application, application.spec.sourceHydrator?.drySource ?? {}, {from, to}, view) ??
    memory.heldFor(NOT_BEGUN, idOf(application, to), HYDRATION_BEGINS_WITHIN_MS)
  return isSkipped ? to : undefined
}

function awaitCommit(application: Application, revision: RevisionTarget, context: Context): Status {
  const commit = `commit ${shortCommit(revision.commit)}`
  const {currentOperation: current, lastComparedDryRevision} = application.status?.sourceHydrator ?? {}
  if (current?.phase === 'Hydrating') return fetching(`the hydrator is at work, and has not rendered ${commit} yet`)
  if (current?.phase !== 'Failed') return fetching(`the hydrator has not rendered ${commit} yet`, REFRESH_STEP)
  // A failure to render the first of a group of Applications names no commit.
  const attempted = current.drySHA || lastComparedDryRevision
  if (attempted === revision.commit) return failing(application, current, commit, context)
  return fetching(`the hydrator has not rendered ${commit}, and its last attempt failed: ${current.message ?? ''}`)
}

function failing(application: Application, attempt: Hydration, what: string, {memory}: Context): Status {
  const id = idOf(application, 'hydration', what)
  const failures = countAttempts(id, attempt.finishedAt ?? '', memory)
  const words = {
    controller: 'Argo CD',
    what: `the hydration of ${what} failed`,
    cause: attempt.message ?? '',
    nextStep: 'Check that the dry source renders, and that Argo CD may push to the branch.'
  }
  // An attempt that is under way shows no failure, and would start the time again.
  const since = memory.get(FIRST_FAILURE, id) ?? timeOf(attempt.finishedAt)
  memory.set(FIRST_FAILURE, id, since)
  return {...retrying({id, failures, since, endless: true, ...words}, memory), stage: 'fetching'}
}

function awaitBranch({spec}: Application, drySha: string, hydratedSha: string): Status {
  const hydrated = `commit ${shortCommit(drySha)} is hydrated as ${shortCommit(hydratedSha)}`
  const staging = spec.sourceHydrator?.hydrateTo?.targetBranch
  if (!staging) return fetching(`${hydrated}, which Argo CD has not seen yet`, REFRESH_STEP)
  const branch = sourcesOf(spec)[0]?.targetRevision ?? ''
  const nextStep = `Merge ${staging} into ${branch} with a merge commit, or wait for the commit of ${branch} instead.`
  return {
    ...fetching(`${hydrated} on ${staging}, which has not been promoted to ${branch}`, nextStep),
    fromOutside: true
  }
}
