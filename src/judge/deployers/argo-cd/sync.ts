import {keyOf} from '../../../model/kubernetes.js'
import {count, listSome} from '../../../model/words.js'
import type {Context} from '../../context.js'
import {timeOf} from '../../objects.js'
import {DEPLOYED, deploying, type Standing} from '../kind.js'
import {retriedEnough} from '../retries.js'
import type {Aim} from './aim.js'
import {REFRESH_STEP, requestRefresh} from './refresh.js'
import {fingerprintOf, type Application, type ManagedResource} from './resource.js'
import {comparedRevisions, nameOf, syncedRevisions, syncsByItself, type Sync} from './status.js'

// Long enough for Argo CD's own comparison after a sync, and for the next one to fall into another second.
const LOOK_MS = 2000

/** Where an Application stands that has compared what is awaited. Throws Unavailable. */
export function judgeSync(application: Application, sync: Sync | undefined, aim: Aim, context: Context): Standing {
  const compared = comparedRevisions(application)
  const excuse = aim.excuse(compared)
  const isSynced = application.status?.sync?.status === 'Synced'
  // A failed hook leaves it Synced, and then no later revision with the same manifests runs that hook again.
  const stands = sync !== undefined && (sync.isCurrent || isSynced) && aim.accepts(sync.revisions)
  const failure = stands && !aim.excuse(sync.revisions) ? failureOf(application, sync, aim, context) : undefined
  if (failure) return failure

  const {uid = ''} = application.metadata
  const ranFact = `${uid} ran ${fingerprintOf(application.spec)} for ${aim.index}`
  const laterFailed = stands && sync.outcome === 'failed'
  const waiting = laterFailed
    ? deploying(`the sync of the later ${aim.name(sync.revisions)} failed: ${sync.cause}`)
    : awaitSync(application, sync, aim.name(compared), context)
  if (!waiting) {
    context.view.remember(ranFact)
    noteDrift(application, context)
    return {...DEPLOYED, excuse}
  }

  const synced = syncedRevisions(application)
  const hasRun = aim.accepts(synced) || context.view.remembers(ranFact)
  // What came later either failed or awaits a person. Neither undoes a sync of what is awaited.
  const rests =
    !isBusy(application, sync) && (laterFailed || (!syncsByItself(application) && sync?.outcome !== 'failed'))
  if (excuse === undefined || !hasRun || !rests) return {...waiting, excuse}
  context.remarks.warn(`${nameOf(application)} has synced what is awaited, but ${waiting.message}`)
  return {...DEPLOYED, excuse}
}

function failureOf(application: Application, sync: Sync, aim: Aim, {view}: Context): Standing | undefined {
  const what = `the sync of ${aim.name(sync.revisions)} failed`
  const nextStep = `Mend the cause and release again, or retry with \`${syncCommand(application)}\`.`
  if (sync.outcome === 'failed' && !application.operation)
    return {state: 'failed', message: `${what}: ${sync.cause}`, nextStep}
  if (sync.outcome !== 'running' || sync.retries === 0) return undefined

  const attempt = `${application.metadata.uid ?? ''} ${sync.startedAt ?? 0}`
  if (sync.retriesWithoutEnd && retriedEnough(view, attempt, sync.retries, sync.finishedAt)) {
    const how = `${count(sync.retries, 'failure')} in a row, and Argo CD would retry for ever`
    return {state: 'failed', message: `${what} (${how}): ${sync.cause}`, nextStep}
  }
  return {...deploying(`${what}; Argo CD has not given up: ${sync.cause}`), attemptFailed: true}
}

/** What keeps the live objects from being those of the revisions last compared; undefined when nothing does. */
export function awaitSync(
  application: Application,
  sync: Sync | undefined,
  name: string,
  context: Context
): Standing | undefined {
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
  const {metadata, status} = application
  const sinceSync = (timeOf(status?.reconciledAt) ?? 0) - (sync?.finishedAt ?? 0)
  if (!sync || sinceSync > 0 || (sinceSync === 0 && !isApplied(sync))) return true

  // Times have whole seconds. Within one, only finding all applied shows that a comparison came after the sync.
  // That is kept, because the comparisons that a change in the cluster sets off leave `reconciledAt` as it is.
  const fact = `${metadata.uid ?? ''} compared after syncing ${sync.revisions.join()} at ${sync.finishedAt ?? 0}`
  const isAllApplied = status?.sync?.status === 'Synced' || hasOnlyLeftovers(application)
  if (sinceSync === 0 && isAllApplied) context.view.remember(fact)
  if (context.view.remembers(fact)) return true
  if (context.view.heldFor(`not ${fact}`, LOOK_MS)) requestRefresh(application, context)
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
  else remarks.doubt(`${message}, so something has changed it since${names && `: ${names}`}`)
}

function isBusy({operation}: Application, sync: Sync | undefined): boolean {
  return operation !== undefined || sync?.outcome === 'running'
}

function syncCommand(application: Application): string {
  return `argocd app sync ${keyOf(application)}`
}
