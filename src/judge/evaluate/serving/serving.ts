// Rule 5: rolled out means serving. This is the ladder; the files beside it each answer one of its questions.

import {count} from '../../../model/words.js'
import {countLeavingPods, isAtRest, isReady, progressing, refOf, rolledOut} from '../../api/index.js'
import type {Context, Subject, WorkloadKind, WorkloadStatus} from '../../api/index.js'
import type {Finding} from '../../diagnosis/finding.js'
import {leaf, type Node} from '../node.js'
import {addedPods, forgetFinish, isOnlyGrowing, noteFinish} from './added.js'
import {isRecovering, noteDoubt} from './doubts.js'
import {checkHub} from './hub.js'
import {disruptionsOf, hasLostReadiness} from './steadiness.js'
import {isShortOfPods, lookAtPods, type Sight} from './sight.js'
import {unprovenContainer} from './uptime.js'

// Other findings of slow pods pass by themselves.
const LACKS_ROOM = ['Unschedulable', 'FailedCreate']

/**
 * The node of a workload that has finished its rollout, by what its pods show. Undefined for one that has not.
 * Throws Unavailable.
 */
export function whileServing(
  subject: Subject<WorkloadKind>,
  own: WorkloadStatus,
  examine: () => Finding[],
  context: Context
): Node | undefined {
  const {kind, object} = subject
  const ref = refOf(object)
  if (!isAtRest(own) && !isOnlyGrowing(subject, own, context)) {
    if (!own.lacksOnlyPods) forgetFinish(object, context)
    return undefined
  }
  const status = isAtRest(own) ? own : {...own, ...rolledOut(`the rollout completed; ${own.message} now`)}
  if (status.replicas?.wanted === 0) {
    forgetFinish(object, context)
    return leaf(ref, status)
  }
  checkHub(subject, context)
  if (kind.transient) return leaf(ref, status)

  const isBackUp = isRecovering(object, context)
  const {sight, denial} = lookAtPods(subject, status, context)
  const restarts = context.policy.stableForMs > 0 ? disruptionsOf(object, sight?.pods ?? [], context) : undefined
  const doubt = sight && doubtOf(subject, status, sight, examine, context)
  if (sight) noteDoubt(object, doubt !== undefined, context)
  const notYet = (message: string): WorkloadStatus => ({...status, ...progressing(message), note: ''})
  if (doubt) return leaf(ref, notYet(doubt.message), doubt.findings)
  if (isBackUp) return leaf(ref, notYet('is ready again after a crash; making sure that it stays up'))
  if (!sight) return {...leaf(ref, status), restarts, podsDenied: denial}

  noteFinish(object, status, sight.newPods, context)
  const leaving = countLeavingPods(sight.newPods, context.view)
  const draining = leaving > 0 && `${count(leaving, 'old pod')} ${leaving === 1 ? 'is' : 'are'} still shutting down`
  return {...leaf(ref, {...status, note: [status.note, draining].filter(Boolean).join('; ')}), restarts}
}

/** What speaks against the workload's own word, if anything. */
function doubtOf(
  {object}: Subject<WorkloadKind>,
  status: WorkloadStatus,
  sight: Sight,
  examine: () => Finding[],
  context: Context
): {message: string; findings?: Finding[]} | undefined {
  const {pods} = sight
  const added = addedPods(object, sight, context)
  const lost = pods.filter(pod => hasLostReadiness(pod, added.has(pod), context))
  const unproven = unprovenContainer(pods.filter(isReady), added, context)

  const findings = isShortOfPods(status) || !pods.every(isReady) ? examine() : []
  const grave = findings.filter(({severity, reason}) => severity !== 'slow' || LACKS_ROOM.includes(reason))
  if (grave.length > 0) return {message: status.note ?? '', findings: grave}
  if (lost.length > 0) {
    const message = `${lost.length} of ${count(pods.length, 'new pod')} ${lost.length === 1 ? 'is' : 'are'} no longer ready`
    const names = new Set(lost.map(({metadata}) => metadata.name))
    // A pod that was ready is not starting.
    return {message, findings: findings.filter(({pod}) => names.has(pod)).map(each => each.ifItLasts ?? each)}
  }
  return unproven === undefined ? undefined : {message: unproven}
}
