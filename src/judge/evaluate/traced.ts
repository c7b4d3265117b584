// Rule 4: a change is traced to the end. The revision is handed down to every deployer, whose kind follows its sources.

import type {KubeObject} from '../../model/kubernetes.js'
import {formatDuration} from '../../model/words.js'
import {idOf, timerKey, unverified, type Context, type DeployerJudgement} from '../api/index.js'

const NOT_PUSHED = timerKey()

/** Nothing in the cluster says whether an artifact from outside is on its way, so it gets `follow-timeout` to come. */
export function awaitOutside(object: KubeObject, judgement: DeployerJudgement, context: Context): DeployerJudgement {
  const {memory, policy, timeIsUp} = context
  const {fromOutside, state, message, nextStep = ''} = judgement
  if (!fromOutside || state !== 'progressing') return judgement
  if (!memory.heldFor(NOT_PUSHED, idOf(object), policy.followTimeoutMs) && !timeIsUp) return judgement
  const limit = `follow-timeout (${formatDuration(policy.followTimeoutMs)})`
  return {...judgement, ...unverified(`${message}; nothing came within ${limit}`, nextStep)}
}
