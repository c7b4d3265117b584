import {DEPLOYED, deploying, flagKey, idOf, nameOf, timeOf, timerKey} from '../../judge/api/index.js'
import type {Context, Status} from '../../judge/api/index.js'
import {keyOf} from '../../model/kubernetes.js'
import {listSome} from '../../model/words.js'
import {retrying} from '../common/retries.js'
import type {DesiredSync} from './desired.js'
import {REFRESH_STEP, requestRefresh} from './refresh.js'
import {fingerprintOf, type Application, type ManagedResource} from './resource.js'
import {comparedRevisions, syncedRevisions, syncsByItself, type Sync} from './status.js'

// Long enough for Argo CD's own comparison after a sync, and for the next one to fall into another second.
const LOOK_MS = 2000

const SYNCED = flagKey()
const COMPARED = flagKey()
const NOT_COMPARED = timerKey()

/** Where an Application stands that has compared what is awaited. Throws Unavailable. */
export function judgeSync(
  application: Application,
  sync: Sync | undefined,
  desired: DesiredSync,
  context: Context
): Status {
  const compared = comparedRevisions(application)
  const later = desired.later(compared)
  const isSynced = application.status?.sync?.status === 'Synced'
  // A failed hook leaves it Synced, and then no later revision with the same manifests runs that hook again.
  const stands = sync !== undefined && (sync.isCurrent || isSynced) && desired.accepts(sync.revisions)
  const failure = stands && !desired.later(sync.revisions) ? failureOf(application, sync, desired, context) : undefined
  if (failure) return failure

  const laterFailed = stands && sync.outcome === 'failed'
  const waiting = laterFailed
    ? deploying(`the sync of the later ${desired.name(sync.revisions)} failed: ${sync.cause}`)
    : awaitSync(application, sync, desired.name(compared), context)
  const wasSeenSynced = context.memory.seen(
    SYNCED,
    idOf(application, fingerprintOf(application.spec), desired.index),
    !waiting
  )
  if (!waiting) {
    noteDrift(application, context)
    return {...DEPLOYED, later}
  }

  const synced = syncedRevisions(application)
  const hasRun = desired.accepts(synced) || wasSeenSynced
  // What came later either failed or awaits a person. Neither undoes a sync of what is awaited.
  const rests =
    !isBusy(application, sync) && (laterFailed || (!syncsByItself(application) && sync?.outcome !== 'failed'))
  if (later === undefined || !hasRun || !rests) return {...waiting, later}
  context.remarks.warn(`${nameOf(application)} has synced what is awaited, but ${waiting.message}`)
  return {...DEPLOYED, later}
}

function failureOf(application: Application, sync: Sync, desired: DesiredSync, {memory}: Context): Status | undefined {
  const what = `the sync of ${desired.name(sync.revisions)} failed`
  const nextStep = `Mend the cause and release again, or retry with \`${syncCommand(application)}\`.`
  if (sync.outcome === 'failed' && !application.operation)
    return {state: 'failed', message: `${what}: ${sync.cause}`, nextStep}
  if (sync.outcome !== 'running' || sync.retries === 0) return undefined

  const retries = {id: idOf(application, sync.startedAt), failures: sync.retries, since: sync.finishedAt}
  const words = {controller: 'Argo CD', what, cause: sync.cause, nextStep}
  const status = retrying({...retries, ...words, endless: sync.retriesWithoutEnd}, memory)
  // Argo CD refuses another sync while this one runs.
  return status.attemptFailed ? {...status, nextStep: ''} : status
}

/** What keeps the live objects from being those of the revisions last compared; undefined when nothing does. */
export function awaitSync(
  application: Application,
  sync: Sync | undefined,
  name: string,
  context: Context
): Status | undefined {
  if (isBusy(application, sync)) {
    if (sync?.outcome !== 'running') return deploying('a sync is about to start')
    return deploying(
      sync.isCurrent
        ? `Argo CD is syncing${sync.cause && `: ${sync.cause}`}`
        : 'Argo CD is still busy with an earlier sync'
    )
  }
  if (!hasLookedSince(application, sync, context)) {
    return deploying('a sync has ended, but Argo CD has not looked at the result yet', REFRESH_STEP)
  }
  if (application.status?.sync?.status === 'Synced' || isApplied(sync)) return undefined
  if (sync?.isCurrent && sync.outcome === 'failed') return deploying(`its last sync failed: ${sync.cause}`)

  const command = `\`${syncCommand(application)}\``
  return syncsByItself(application)
    ? deploying(
        `is OutOfSync at ${name}, and auto-sync has not started yet`,
        `Check the project's sync windows, or run ${command}.`
      )
    : deploying(
        `is OutOfSync at ${name}, and auto-sync is off: nothing happens until someone syncs it`,
        `Sync it with ${command}.`
      )
}

function isApplied(sync: Sync | undefined): boolean {
  return sync !== undefined && sync.isCurrent && sync.outcome === 'succeeded' && sync.isFull
}

function hasLookedSince(application: Application, sync: Sync | undefined, context: Context): boolean {
  const {status} = application
  const sinceSync = (timeOf(status?.reconciledAt) ?? 0) - (sync?.finishedAt ?? 0)
  if (!sync || sinceSync > 0 || (sinceSync === 0 && !isApplied(sync))) return true

  // Times have whole seconds. Within one, only finding all applied shows that a comparison came after the sync.
  // That is kept, because the comparisons that a change in the cluster sets off leave `reconciledAt` as it is.
  const id = idOf(application, ...sync.revisions, sync.finishedAt)
  const isAllApplied = status?.sync?.status === 'Synced' || hasOnlyLeftovers(application)
  if (context.memory.seen(COMPARED, id, sinceSync === 0 && isAllApplied)) return true
  if (context.memory.heldFor(NOT_COMPARED, id, LOOK_MS)) requestRefresh(application, context)
  return false
}

function driftOf({status}: Application): ManagedResource[] {
  return (status?.resources ?? []).filter(resource => resource.status === 'OutOfSync' && !resource.hook)
}

function hasOnlyLeftovers(application: Application): boolean {
  const drifted = driftOf(application)
  return drifted.length > 0 && drifted.every(({requiresPruning}) => requiresPruning)
}

function noteDrift(application: Application, {remarks}: Context): void {
  if (application.status?.sync?.status === 'Synced') return
  const names = listSome(driftOf(application).map(({kind = '', name = ''}) => `${kind} ${name}`))
  const message = `${nameOf(application)} was synced but is still OutOfSync`
  if (hasOnlyLeftovers(application)) remarks.warn(`${message}, with leftovers to prune: ${names}`)
  else
    remarks.unverified(
      `${message}, so something has changed it since${names && `: ${names}`}`,
      `Sync it with \`${syncCommand(application)}\`.`
    )
}

function isBusy({operation}: Application, sync: Sync | undefined): boolean {
  return operation !== undefined || sync?.outcome === 'running'
}

function syncCommand(application: Application): string {
  return `argocd app sync ${keyOf(application)}`
}
