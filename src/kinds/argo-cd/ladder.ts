import {deploying, fetching, idOf, nameOf, type Context, type Status} from '../../judge/api/index.js'
import type {RevisionTarget} from '../../model/goal.js'
import {keyOf} from '../../model/kubernetes.js'
import {commitIn} from '../common/git.js'
import {countAttempts, hasFailedEnough} from '../common/retries.js'
import type {DesiredSync} from './desired.js'
import {isFrozen, requestRefresh, SKIP_RECONCILE} from './refresh.js'
import {revisionsOf, type Application} from './resource.js'
import {comparedPresentSpec, comparedRevisions, errorsOf, isRemote, latestSync, syncsByItself} from './status.js'
import {awaitSync, judgeSync} from './sync.js'

/** Where an Application stands on its way to what is desired. Throws Unavailable. */
export function computeStatus(
  application: Application,
  desired: DesiredSync,
  revision: RevisionTarget | undefined,
  context: Context
): Status {
  const own = unlessLacking(application, desired, revision, context)
  if (isFrozen(application) && own.state === 'progressing') {
    const nextStep = `Remove the annotation \`${SKIP_RECONCILE}\`.`
    return {state: 'suspended', message: `is held by ${SKIP_RECONCILE}`, nextStep}
  }
  if (own.stage === 'fetching' && comparedPresentSpec(application)) requestRefresh(application, context)
  return own
}

function unlessLacking(
  application: Application,
  desired: DesiredSync,
  revision: RevisionTarget | undefined,
  context: Context
): Status {
  const {lacking} = desired
  if (lacking?.state === 'not_following' && !desired.syncWillTell) return lacking
  const compared = comparedRevisions(application)
  if (compared.length === 0) return uncompared(application, revision, context)

  const sync = latestSync(application)
  if (!lacking) return withHealth(application, judgeSync(application, sync, desired, context), context)
  const unsynced = desired.syncWillTell ? awaitSync(application, sync, desired.name(compared), context) : undefined
  if (unsynced) return unsynced
  if (lacking.state !== 'progressing' || syncsByItself(application)) return lacking
  return {...lacking, message: `${lacking.message}; auto-sync is off, so someone has to sync it after that`}
}

function uncompared(application: Application, revision: RevisionTarget | undefined, context: Context): Status {
  const errors = errorsOf(application)
  if (!errors) return fetching('Argo CD has not compared its present spec yet')
  const waiting = fetching(`Argo CD cannot compare it: ${errors}`, 'Check that the source exists and renders.')
  // Mostly the status does not say which commit failed to render, and a chart may only be on its way.
  const isAwaited = revisionsOf(application.status?.sync).some(each => commitIn(each) === revision?.commit)
  return isAwaited && comparedPresentSpec(application) ? failingEachLook(application, waiting, context) : waiting
}

/** Here the workloads are judged directly. On another cluster Argo CD's word on their health is all there is. */
function withHealth(application: Application, own: Status, context: Context): Status {
  const health = application.status?.health?.status ?? 'Unknown'
  if (own.state !== 'rolled_out' || health === 'Healthy') return own
  if (!isRemote(application)) {
    if (health === 'Degraded') context.remarks.warn(`Argo CD reports ${nameOf(application)} as Degraded`)
    return own
  }
  const waiting = deploying(
    `is synced to another cluster, where Argo CD reports it as ${health}`,
    `See why with \`argocd app get ${keyOf(application)}\`.`
  )
  return {
    ...(health === 'Degraded' ? failingEachLook(application, waiting, context) : waiting),
    later: own.later
  }
}

/** Argo CD never gives up on a comparison or on health, so each of its looks counts as an attempt. */
function failingEachLook(application: Application, waiting: Status, {memory}: Context): Status {
  const {status} = application
  const id = idOf(application, ...revisionsOf(status?.sync), waiting.stage)
  const failures = countAttempts(id, status?.reconciledAt ?? '', memory)
  return hasFailedEnough({id, failures}, memory) ? {...waiting, state: 'failed'} : {...waiting, attemptFailed: true}
}
