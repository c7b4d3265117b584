import {deploying, fetching, type Context, type Status} from '../../judge/api/index.js'
import type {RevisionTarget} from '../../model/goal.js'
import {commitIn} from '../common/git.js'
import {withHealth} from './health.js'
import {failingEachLook} from './looks.js'
import type {Sync} from './operation.js'
import {isFrozen, requestRefresh, SKIP_RECONCILE} from './refresh.js'
import {revisionsOf, type Application} from './resource.js'
import {command, comparedPresentSpec, comparedRevisions, errorsOf, hasLocalManifests, syncsByItself} from './status.js'
import {awaitSync, judgeSync, type Progress, type Standing} from './sync.js'

/** Where an Application stands on its way to what is desired. Throws Unavailable. */
export function computeStatus(progress: Progress, context: Context): Standing {
  const {application, desired} = progress
  const own = unlessLacking(progress, context)
  if (isFrozen(application) && own.state === 'progressing') {
    return {
      state: 'suspended',
      message: `is held by ${SKIP_RECONCILE}`,
      nextStep: `Remove the annotation \`${SKIP_RECONCILE}\`.`,
      asksForChange: !desired.lacking || desired.isAskedFor === true || !comparedPresentSpec(application)
    }
  }
  if (own.stage === 'fetching' && comparedPresentSpec(application)) requestRefresh(application, context, desired.look)
  return own
}

function unlessLacking(progress: Progress, context: Context): Standing {
  const {application, desired, sync, revision} = progress
  const {lacking} = desired
  if (lacking?.state === 'not_following' && !desired.syncWillTell) return lacking
  if (hasLocalManifests(application)) {
    return deploying(
      'was last synced from local manifests, not from its source',
      `Sync it with ${command('sync', application)}.`
    )
  }
  // Until the hydrator has written the branch, there may be nothing to compare.
  if (lacking && desired.look === 'hydrate') return lacking
  if (comparedRevisions(application).length === 0) return uncompared(application, revision, context)

  if (!lacking) {
    const synced = judgeSync(progress, context)
    return {...withHealth(application, synced, sync, context), isOvertaken: synced.isOvertaken, live: synced.live}
  }
  const unsynced = desired.syncWillTell ? awaitSync(progress, context) : undefined
  if (unsynced) return unsynced
  if (lacking.state === 'unverified') return withHealth(application, unlessFailed(lacking, sync), sync, context)
  if (lacking.state !== 'progressing' || syncsByItself(application)) return lacking
  return {...lacking, message: `${lacking.message}; auto-sync is off, so someone has to sync it after that`}
}

/** Whichever version that was of, `allow-unverified` is not meant for it. */
function unlessFailed(untold: Status, sync: Sync | undefined): Status {
  return sync?.isCurrent && sync.outcome === 'failed' ? deploying(`its last sync failed: ${sync.cause}`) : untold
}

function uncompared(application: Application, revision: RevisionTarget | undefined, context: Context): Status {
  const errors = errorsOf(application)
  if (!errors) return fetching('Argo CD has not compared its present spec yet')
  const waiting = fetching(`Argo CD cannot compare it: ${errors}`, 'Check that the source exists and renders.')
  // Mostly the status does not say which commit failed to render, and a chart may only be on its way.
  const isAwaited = revisionsOf(application.status?.sync).some(each => commitIn(each) === revision?.commit)
  return isAwaited && comparedPresentSpec(application) ? failingEachLook(application, waiting, context) : waiting
}
