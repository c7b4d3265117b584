import {causeOf, timeOf} from '../../judge/api/index.js'
import type {ObjectRef} from '../../model/kubernetes.js'
import {revisionsOf, sameRevisions, sameSources, sourcesOf, type Application} from './resource.js'

const OWN_CLUSTER = /^https:\/\/kubernetes\.default(?:\.svc(?:\.cluster\.local)?)?(?::443)?\/?$/

export function isRemote({spec: {destination}}: Application): boolean {
  return destination?.server ? !OWN_CLUSTER.test(destination.server) : destination?.name !== 'in-cluster'
}

/** Whether the last comparison was of the present spec. There is no `observedGeneration` to say so. */
export function comparedPresentSpec({spec, status}: Application): boolean {
  const compared = status?.sync?.comparedTo
  const [asked, seen] = [spec.destination ?? {}, compared?.destination ?? {}]
  const sameCluster = asked.server ? asked.server === seen.server : asked.name === seen.name
  return sameSources(spec, compared) && sameCluster && (asked.namespace ?? '') === (seen.namespace ?? '')
}

/** What the present sources were resolved to. Empty when that failed, as the status may then repeat what was asked. */
export function comparedRevisions(application: Application): string[] {
  const sync = application.status?.sync
  const succeeded = sync?.status === 'Synced' || sync?.status === 'OutOfSync'
  return succeeded && comparedPresentSpec(application) ? revisionsOf(sync) : []
}

/** The revisions of the last full sync, if it was of the present sources. */
export function syncedRevisions({spec, status}: Application): string[] {
  const last = status?.history?.at(-1)
  return sameSources(spec, last) ? revisionsOf(last) : []
}

export function errorsOf({status}: Application): string {
  // SyncError only repeats the last operation's failure, which may be another revision's.
  return (status?.conditions ?? [])
    .filter(({type = ''}) => type.endsWith('Error') && type !== 'SyncError')
    .map(({type, message}) => causeOf({reason: type, message}))
    .join('; ')
}

/** Hooks are gone or stale between syncs, and what awaits pruning belongs to an earlier version. */
export function inventoryOf({status}: Application): ObjectRef[] {
  return (status?.resources ?? [])
    .filter(({hook, requiresPruning}) => !hook && !requiresPruning)
    .map(({group = '', kind = '', namespace = '', name = ''}) => ({group, kind, namespace, name}))
}

/** The present or last sync operation. */
export interface Sync {
  outcome: 'running' | 'succeeded' | 'failed'
  revisions: string[]
  /** Of the present sources, at the revisions that were last compared. */
  isCurrent: boolean
  /** Whether every resource was synced, by this operation or by one before it at the same revisions. */
  isFull: boolean
  cause: string
  retries: number
  retriesWithoutEnd: boolean
  startedAt: number | undefined
  finishedAt: number | undefined
}

const OUTCOMES: Record<string, Sync['outcome']> = {Succeeded: 'succeeded', Failed: 'failed', Error: 'failed'}

/** Undefined when there has been none, or only a dry run. */
export function latestSync(application: Application): Sync | undefined {
  const state = application.status?.operationState
  const asked = state?.operation?.sync
  if (!state || asked?.dryRun) return undefined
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
  return {
    outcome,
    revisions,
    isCurrent: ofPresentSources && sameRevisions(revisions, comparedRevisions(application)),
    isFull: !asked?.resources?.length || sameRevisions(revisions, syncedRevisions(application)),
    cause: [state.message, detail && causeOf({reason: detail, message: culprit.message})].filter(Boolean).join('; '),
    retries: state.retryCount ?? 0,
    retriesWithoutEnd: (state.operation?.retry?.limit ?? 0) < 0,
    startedAt: timeOf(state.startedAt),
    finishedAt: timeOf(state.finishedAt)
  }
}

export function syncsByItself({spec}: Application): boolean {
  const automated = spec.syncPolicy?.automated
  return Boolean(automated) && automated?.enabled !== false
}
