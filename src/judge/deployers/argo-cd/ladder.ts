import {keyOf} from '../../../model/kubernetes.js'
import type {Context} from '../../context.js'
import {commitIn} from '../git.js'
import {deploying, fetching, type Standing} from '../kind.js'
import {countSightings, retriedEnough} from '../retries.js'
import type {Aim} from './aim.js'
import {isFrozen, requestRefresh, SKIP_RECONCILE} from './refresh.js'
import {revisionsOf, type Application} from './resource.js'
import {
  comparedPresentSpec,
  comparedRevisions,
  errorsOf,
  isRemote,
  latestSync,
  nameOf,
  syncsByItself
} from './status.js'
import {awaitSync, judgeSync} from './sync.js'

/** Where an Application stands on its way to the aim. Throws Unavailable. */
export function climb(application: Application, aim: Aim, context: Context): Standing {
  const standing = unlessLacking(application, aim, context)
  if (isFrozen(application) && standing.state === 'progressing') {
    const nextStep = `Remove the annotation \`${SKIP_RECONCILE}\`.`
    return {state: 'suspended', message: `is held by ${SKIP_RECONCILE}`, nextStep}
  }
  if (standing.stage === 'fetching' && comparedPresentSpec(application)) requestRefresh(application, context)
  return standing
}

function unlessLacking(application: Application, aim: Aim, context: Context): Standing {
  const {lacking} = aim
  if (lacking?.state === 'not_following' && !aim.syncWillTell) return lacking
  const compared = comparedRevisions(application)
  if (compared.length === 0) return uncompared(application, context)

  const sync = latestSync(application)
  if (!lacking) return withHealth(application, judgeSync(application, sync, aim, context), context)
  const unsynced = aim.syncWillTell ? awaitSync(application, sync, aim.name(compared), context) : undefined
  if (unsynced) return unsynced
  if (lacking.state !== 'progressing' || syncsByItself(application)) return lacking
  return {...lacking, message: `${lacking.message}; auto-sync is off, so someone has to sync it after that`}
}

function uncompared(application: Application, context: Context): Standing {
  const errors = errorsOf(application)
  if (!errors) return fetching('Argo CD has not compared its present spec yet')
  const waiting = fetching(`Argo CD cannot compare it: ${errors}`, 'Check that the source exists and renders.')
  // Mostly the status does not say which commit failed to render, and a chart may only be on its way.
  const {revision} = context.goal
  const isOwn = revision !== '' && revisionsOf(application.status?.sync).some(each => commitIn(each) === revision)
  return isOwn && comparedPresentSpec(application) ? failingEachLook(application, waiting, context) : waiting
}

/** Here the workloads are judged directly. On another cluster Argo CD's word on their health is all there is. */
function withHealth(application: Application, standing: Standing, context: Context): Standing {
  const health = application.status?.health?.status ?? 'Unknown'
  if (standing.state !== 'rolled_out' || health === 'Healthy') return standing
  if (!isRemote(application)) {
    if (health === 'Degraded') context.remarks.warn(`Argo CD reports ${nameOf(application)} as Degraded`)
    return standing
  }
  const waiting = deploying(
    `is synced to another cluster, where Argo CD reports it as ${health}`,
    `See why with \`argocd app get ${keyOf(application)}\`.`
  )
  return {
    ...(health === 'Degraded' ? failingEachLook(application, waiting, context) : waiting),
    excuse: standing.excuse
  }
}

/** Argo CD never gives up on a comparison or on health, so each of its looks counts as an attempt. */
function failingEachLook({metadata, status}: Application, waiting: Standing, {view}: Context): Standing {
  const attempt = `${metadata.uid ?? ''} ${revisionsOf(status?.sync).join()} ${waiting.stage ?? ''}`
  const looks = countSightings(view, `looks at ${attempt}`, status?.reconciledAt ?? '')
  return retriedEnough(view, attempt, looks, undefined)
    ? {...waiting, state: 'failed'}
    : {...waiting, attemptFailed: true}
}
