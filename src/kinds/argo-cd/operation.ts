import {causeOf, idOf, refKey, timeOf, valueKey, type Memory} from '../../judge/api/index.js'
import type {ObjectRef} from '../../model/kubernetes.js'
import {revisionsOf, sameRevisions, sameSources, sourcesOf} from './resource.js'
import type {Application, ApplicationSource, OperationState} from './resource.js'
import {comparedRevisions, refOfResource, syncedRevisions} from './status.js'

/** The present or last sync operation. */
export interface Sync {
  outcome: 'running' | 'succeeded' | 'failed'
  sources: ApplicationSource[]
  revisions: string[]
  /** Of the present sources, at the revisions that were last compared. */
  isCurrent: boolean
  /** Whether every resource was synced, by this operation or by one before it at the same revisions. */
  isFull: boolean
  isPartial: boolean
  cause: string
  retries: number
  retriesWithoutEnd: boolean
  startedAt: number | undefined
  finishedAt: number | undefined
}

const OUTCOMES: Record<string, Sync['outcome']> = {Succeeded: 'succeeded', Failed: 'failed', Error: 'failed'}

const LAST_REAL = valueKey<OperationState>()

/** A dry run is no sync, but takes the last one's place in the status. Undefined when none is known. */
export function latestSync(application: Application, memory: Memory): Sync | undefined {
  const state = application.status?.operationState
  if (!state) return undefined
  if (state.operation?.sync?.dryRun) {
    const before = unlessSucceeded(memory.get(LAST_REAL, idOf(application)), application)
    return before ? syncOf(before, application) : lastFullSync(application)
  }
  memory.set(LAST_REAL, idOf(application), state)
  return syncOf(state, application)
}

/** The last one that succeeded, as the history has it. */
export function lastFullSync(application: Application): Sync | undefined {
  const last = application.status?.history?.at(-1)
  if (!last) return undefined
  const {deployStartedAt: startedAt, deployedAt: finishedAt} = last
  return syncOf({phase: 'Succeeded', startedAt, finishedAt, syncResult: last}, application)
}

/** The images that the last operation gave an object, or that a dry run would have. Empty where it does not tell. */
export function syncedImages(application: Application, ref: ObjectRef): string[] {
  const state = application.status?.operationState
  if (!state || (state.operation?.sync?.dryRun && !syncOf(state, application).isCurrent)) return []
  return state.syncResult?.resources?.find(each => refKey(refOfResource(each)) === refKey(ref))?.images ?? []
}

/** Of a sync that is over, however it was last seen: a full one that succeeds is added to the history. */
function unlessSucceeded(state: OperationState | undefined, {status}: Application): OperationState | undefined {
  const succeededAt = timeOf(status?.history?.at(-1)?.deployedAt) ?? -Infinity
  if (!state || succeededAt >= (timeOf(state.startedAt) ?? -Infinity)) return undefined
  const outcome = OUTCOMES[state.phase ?? '']
  if (outcome) return outcome === 'failed' ? state : undefined
  if (state.operation?.sync?.resources?.length) return undefined
  return {...state, phase: 'Failed', message: 'it ended without success, and a dry run has replaced its record'}
}

function syncOf(state: OperationState, application: Application): Sync {
  const asked = state.operation?.sync
  const revisions = [revisionsOf(state.syncResult), revisionsOf(asked)].find(list => list.length > 0) ?? []
  const sourced = [state.syncResult, asked].find(candidate => sourcesOf(candidate).length > 0)
  const outcome = OUTCOMES[state.phase ?? ''] ?? 'running'
  // An operation that fails before it has a result may not say which sources it was for.
  const ofPresentSources = sourced ? sameSources(sourced, application.spec) : outcome !== 'succeeded'
  const culprit = state.syncResult?.resources?.find(
    ({status, hookPhase}) => status === 'SyncFailed' || hookPhase === 'Failed' || hookPhase === 'Error'
  )
  const detail =
    culprit && `${culprit.hookType ? `${culprit.hookType} hook ` : ''}${culprit.kind ?? ''} ${culprit.name ?? ''}`
  const isPartial = Boolean(asked?.resources?.length)
  return {
    outcome,
    sources: sourcesOf(sourced),
    revisions,
    isCurrent: ofPresentSources && sameRevisions(revisions, comparedRevisions(application)),
    isFull: !isPartial || sameRevisions(revisions, syncedRevisions(application)),
    isPartial,
    cause: [state.message, detail && causeOf({reason: detail, message: culprit.message})].filter(Boolean).join('; '),
    retries: state.retryCount ?? 0,
    retriesWithoutEnd: (state.operation?.retry?.limit ?? 0) < 0,
    startedAt: timeOf(state.startedAt),
    finishedAt: timeOf(state.finishedAt)
  }
}
