// Tells the pods of a rollout from those that came after it: an autoscaler's, or those of a new node.

import type {KubeObject} from '../../../model/kubernetes.js'
import {attempt, idOf, timeOf, Unavailable, valueKey} from '../../api/index.js'
import type {Context, NewPods, Pod, Subject, WorkloadKind, WorkloadStatus} from '../../api/index.js'
import type {Sight} from './sight.js'
import {runningSince} from './uptime.js'

// A rollout makes its next pod as soon as the one before is ready and an old one has gone.
const LONGEST_STEP_MS = 300_000

interface Finish {
  revision: string
  at: number
  ready: number
}

const FINISH = valueKey<Finish>()

/** For a workload that is seen serving. */
export function noteFinish(workload: KubeObject, {replicas}: WorkloadStatus, newPods: NewPods, context: Context): void {
  const {memory, view} = context
  const at = finishOf(workload, newPods, context)?.at ?? view.now
  memory.set(FINISH, idOf(workload), {revision: revisionOf(newPods), at, ready: replicas?.ready ?? 0})
}

export function forgetFinish(workload: KubeObject, {memory}: Context): void {
  if (memory.get(FINISH, idOf(workload))) memory.set(FINISH, idOf(workload), undefined)
}

/** Whether a workload that was seen serving still has as many ready pods, and only wants more of the same. */
export function isOnlyGrowing({kind, object}: Subject<WorkloadKind>, own: WorkloadStatus, context: Context): boolean {
  if (!own.lacksOnlyPods) return false
  const newPods = attempt(() => kind.newPods?.(object, context))
  const finish = newPods && !(newPods instanceof Unavailable) ? finishOf(object, newPods, context) : undefined
  const {wanted = 0, ready = 0} = own.replicas ?? {}
  return finish !== undefined && ready >= finish.ready && wanted > finish.ready
}

export function addedPods(workload: KubeObject, {newPods, pods}: Sight, context: Context): Set<Pod> {
  const finishedAt = timeOf(newPods.finishedAt) ?? finishOf(workload, newPods, context)?.at
  if (finishedAt === undefined) return new Set(afterLongBreak(pods))
  return new Set(pods.filter(pod => createdAt(pod) > finishedAt))
}

/** Where nothing says when the rollout finished, a time in which no pod was started does. */
function afterLongBreak(pods: readonly Pod[]): Pod[] {
  const inOrder = pods
    .map(pod => ({pod, startedAt: runningSince(pod) ?? createdAt(pod)}))
    .sort((a, b) => a.startedAt - b.startedAt)
  const first = inOrder.findIndex(
    ({pod, startedAt}, index) =>
      Math.min(createdAt(pod), startedAt) - (inOrder[index - 1]?.startedAt ?? Infinity) > LONGEST_STEP_MS
  )
  return first < 0 ? [] : inOrder.slice(first).map(({pod}) => pod)
}

function finishOf(workload: KubeObject, newPods: NewPods, {memory}: Context): Finish | undefined {
  const finish = memory.get(FINISH, idOf(workload))
  return finish?.revision === revisionOf(newPods) ? finish : undefined
}

function revisionOf({owner, label}: NewPods): string {
  return idOf(owner, label.value)
}

function createdAt({metadata}: Pod): number {
  return timeOf(metadata.creationTimestamp) ?? 0
}
