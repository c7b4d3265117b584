// Whether pods that were ready have stayed so.

import type {KubeObject} from '../../../model/kubernetes.js'
import {conditionOf, containersOf, flagKey, idOf, isReady, nameOf, timeOf, valueKey} from '../../api/index.js'
import type {Context, Pod} from '../../api/index.js'
import {howItEnded} from '../../diagnosis/containers.js'

// Timestamps have whole seconds, and a kubelet may write a pod's first status after it has started a container.
const FIRST_STATUS_MS = 2_000

const WAS_READY = flagKey()
const HIGHEST = valueKey<number>()
const DISRUPTIONS = valueKey<{count: number; last: string}>()

/** For a pod of a workload that has finished its rollout, and so had all the pods of that rollout ready. */
export function hasLostReadiness(pod: Pod, isAdded: boolean, {memory}: Context): boolean {
  const wasReady = memory.seen(WAS_READY, idOf(pod), isReady(pod))
  if (isReady(pod)) return false
  const runs = (pod.status?.containerStatuses ?? []).flatMap(({state}) => state?.running ?? state?.terminated ?? [])
  const starts = runs.map(({startedAt}) => timeOf(startedAt) ?? Infinity)
  if (wasReady || starts.length === 0) return wasReady
  // A pod that has never been ready has been unready since before its containers started.
  return !isAdded || (readinessChangedAt(pod) ?? 0) > Math.max(...starts) + FIRST_STATUS_MS
}

/** For `stable-for`: a text that changes when a pod has restarted or been unready, also between two passes. */
export function disruptionsOf(workload: KubeObject, pods: readonly Pod[], context: Context): string[] {
  const {memory, remarks} = context
  const id = idOf(workload)
  const [last] = pods.flatMap(pod => newDisruptions(pod, context))
  if (last) memory.set(DISRUPTIONS, id, {count: (memory.get(DISRUPTIONS, id)?.count ?? 0) + 1, last})
  const known = memory.get(DISRUPTIONS, id)
  if (!known) return []
  remarks.warn(`${nameOf(workload)}: ${known.last}, so stable-for began again`)
  return [`${id} ${known.count}`]
}

function newDisruptions(pod: Pod, {memory}: Context): string[] {
  // Only a rise counts, since a watch may lag behind a fresh read.
  const hasRisen = (id: string, value: number): boolean => {
    const highest = memory.get(HIGHEST, id) ?? value
    memory.set(HIGHEST, id, Math.max(highest, value))
    return value > highest
  }
  const {name} = pod.metadata
  const restarts = containersOf(pod)
    .filter(container => hasRisen(idOf(pod, container.name), container.restartCount ?? 0))
    .map(
      ({name: container = '', lastState}) =>
        `container ${container} of pod ${name} ${howItEnded(lastState?.terminated)} and restarted after it was ready`
    )
  const wasUnready = isReady(pod) && hasRisen(idOf(pod), readinessChangedAt(pod) ?? 0)
  return [...restarts, ...(wasUnready ? [`pod ${name} lost its readiness for a while`] : [])]
}

function readinessChangedAt(pod: Pod): number | undefined {
  return timeOf(conditionOf(pod, 'Ready')?.lastTransitionTime)
}
