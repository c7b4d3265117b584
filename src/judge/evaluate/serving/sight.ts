// Rule 8 for pods: reads them, and says what it means when they cannot be read.

import {attempt, crossCheck, deadlineKey, hasReadyProbe, holdForRetries, howToGrant, idOf} from '../../api/index.js'
import {listNewPods, Unavailable, valueKey} from '../../api/index.js'
import type {Context, NewPods, Pod, Subject, Unchecked, WorkloadKind, WorkloadStatus} from '../../api/index.js'
import {wasDoubted} from './doubts.js'
import {SHORTEST_UPTIME_MS} from './uptime.js'

// Longer than an API server takes to restart.
const UNREAD_PODS_MS = 30_000

const FAILED_READS = valueKey<{first: number; last: number}>()
const UNREAD = deadlineKey()

export interface Sight {
  newPods: NewPods
  pods: readonly Pod[]
}

export function isShortOfPods({replicas, heldBack = 0}: WorkloadStatus): boolean {
  return replicas !== undefined && replicas.ready + heldBack < replicas.wanted
}

/** Undefined while the newest revision is not known. Throws Unavailable. */
export function readPods({kind, object}: Subject<WorkloadKind>, context: Context): Sight | undefined {
  const newPods = kind.newPods?.(object, context)
  return newPods && {newPods, pods: listNewPods(newPods, context.view)}
}

/**
 * Where they cannot be read and the controller's count leaves a doubt, the workload is unverified.
 * Otherwise a refusal is handed back, for the deployer's health check to make up for. Throws Unavailable.
 */
export function lookAtPods(
  subject: Subject<WorkloadKind>,
  status: WorkloadStatus,
  context: Context
): {sight?: Sight; denial?: Unavailable} {
  const {view, memory, timeIsUp} = context
  const read = (): Sight | undefined => readPods(subject, context)
  const sight = timeIsUp ? attempt(read) : crossCheck(context, read)
  if (!(sight instanceof Unavailable)) {
    if (view.isConsistent) memory.set(FAILED_READS, idOf(subject.object), undefined)
    return {sight}
  }
  const hidden = whatMayHide(subject, status, context)
  if (hidden) leaveUnseen(subject, sight, hidden, context)
  else holdForRetries(sight, context)
  return !hidden && sight.why === 'forbidden' ? {denial: sight} : {}
}

/** A refusal counts at once, and a failing read once it has lasted. Until then it throws. */
export function leaveUnseen(
  {object}: Subject<WorkloadKind>,
  obstacle: Unavailable,
  {message, wayOut}: Unchecked,
  context: Context
): void {
  if (obstacle.why !== 'forbidden' && !hasLasted(idOf(object), context)) throw obstacle
  const mend = obstacle.why === 'forbidden' ? howToGrant(obstacle) : 'Run the step again once they can be read.'
  context.remarks.unverified(`${obstacle.message}, so ${message}`, [mend, wayOut].filter(Boolean).join(' '))
}

/** Fresh reads may fail beside a watch that works, and each pass over that stops the timer. So they are also dated. */
function hasLasted(id: string, {view, memory}: Context): boolean {
  const earlier = memory.get(FAILED_READS, id)
  const first = earlier && view.now - earlier.last <= UNREAD_PODS_MS ? earlier.first : view.now
  if (view.isConsistent) memory.set(FAILED_READS, id, {first, last: view.now})
  return memory.heldFor(UNREAD, id, UNREAD_PODS_MS, first)
}

/** Nothing where the controller's count shows that every pod is there, and has passed a probe. */
function whatMayHide(subject: Subject<WorkloadKind>, status: WorkloadStatus, context: Context): Unchecked | undefined {
  const {kind, object} = subject
  if (isShortOfPods(status)) return {message: 'it is unknown why it is short of pods', wayOut: ''}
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
