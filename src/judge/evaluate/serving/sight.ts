// Rule 8 for pods: reads them, and says what it means when they cannot be read.

import {attempt, howToGrant, idOf, listNewPods, crossCheck, timerKey, Unavailable, valueKey} from '../../api/index.js'
import type {Context, NewPods, Pod, Subject, Unchecked, WorkloadKind, WorkloadStatus} from '../../api/index.js'
import {hasReadyProbe} from '../../api/index.js'
import {wasDoubted} from './doubts.js'
import {SHORTEST_UPTIME_MS} from './uptime.js'

// Longer than an API server takes to restart.
const UNREAD_PODS_MS = 30_000

const FAILING_SINCE = valueKey<number>()
const UNREAD = timerKey()

export interface Sight {
  newPods: NewPods
  pods: readonly Pod[]
}

/** Undefined while the newest revision is not known. Throws Unavailable. */
export function readPods({kind, object}: Subject<WorkloadKind>, context: Context): Sight | undefined {
  const newPods = kind.newPods?.(object, context)
  return newPods && {newPods, pods: listNewPods(newPods, context.view)}
}

/** Undefined when they were not seen. If that can hide a failure, the workload is unverified. Throws Unavailable. */
export function lookAtPods(
  subject: Subject<WorkloadKind>,
  status: WorkloadStatus,
  context: Context
): Sight | undefined {
  const {view, memory, timeIsUp} = context
  const read = (): Sight | undefined => readPods(subject, context)
  const sight = timeIsUp ? attempt(read) : crossCheck(context, read)
  if (!(sight instanceof Unavailable)) {
    if (view.isConsistent) memory.set(FAILING_SINCE, idOf(subject.object), undefined)
    return sight
  }
  const hidden = whatMayHide(subject, status, context)
  if (hidden) leaveUnseen(subject, sight, hidden, context)
  return undefined
}

/** A refusal counts at once, and a failing read once it has lasted. Until then it throws. */
export function leaveUnseen(
  {object}: Subject<WorkloadKind>,
  obstacle: Unavailable,
  {message, wayOut}: Unchecked,
  {view, memory, remarks}: Context
): void {
  if (obstacle.why !== 'forbidden') {
    // A timer alone would be stopped by each pass over a watch that still works.
    const since = memory.get(FAILING_SINCE, idOf(object)) ?? view.now
    memory.set(FAILING_SINCE, idOf(object), since)
    if (!memory.heldFor(UNREAD, idOf(object), UNREAD_PODS_MS, since)) throw obstacle
  }
  const mend = obstacle.why === 'forbidden' ? howToGrant(obstacle) : 'Run the step again once they can be read.'
  remarks.unverified(`${obstacle.message}, so ${message}`, [mend, wayOut].filter(Boolean).join(' '))
}

/** Nothing where the controller's count is proof enough: every pod is there, and has passed a probe. */
function whatMayHide(subject: Subject<WorkloadKind>, status: WorkloadStatus, context: Context): Unchecked | undefined {
  const {kind, object} = subject
  const {wanted = 0, ready = wanted} = status.replicas ?? {}
  if (ready < wanted) return {message: 'it is unknown why it is short of pods', wayOut: ''}
  if (wasDoubted(object, context)) return {message: 'its pods were not seen to recover', wayOut: ''}
  if (context.policy.stableForMs > 0) return {message: 'stable-for cannot see containers restart', wayOut: ''}
  if ((kind.minReadySeconds?.(object) ?? 0) * 1000 >= SHORTEST_UPTIME_MS) return undefined

  const {containers = [], initContainers = []} = kind.template?.(object, context)?.spec ?? {}
  const sidecars = initContainers.filter(({restartPolicy}) => restartPolicy === 'Always')
  const unprobed = [...containers, ...sidecars].find(container => !hasReadyProbe(container))
  if (!unprobed) return undefined
  const {name = ''} = unprobed
  return {
    message: `container ${name}, which has no readiness or startup probe, was not seen to stay up`,
    wayOut: `Or give container ${name} such a probe.`
  }
}
