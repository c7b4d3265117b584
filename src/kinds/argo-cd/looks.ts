import {idOf, type Context, type Status} from '../../judge/api/index.js'
import {countAttempts, hasFailedEnough} from '../common/retries.js'
import {revisionsOf, type Application} from './resource.js'

/** Argo CD never gives up on a comparison or on health, so each of its looks counts as an attempt. */
export function failingEachLook(application: Application, waiting: Status, {memory}: Context): Status {
  const {status} = application
  const id = idOf(application, ...revisionsOf(status?.sync), waiting.stage)
  const failures = countAttempts(id, status?.reconciledAt ?? '', memory)
  return hasFailedEnough({id, failures}, memory) ? {...waiting, state: 'failed'} : {...waiting, attemptFailed: true}
}
