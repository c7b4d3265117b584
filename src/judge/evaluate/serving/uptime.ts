// How long a ready container has to have run before its readiness means something.

import {count, formatDuration} from '../../../model/words.js'
import {conditionOf, containersOf, idOf, timeOf, timerKey} from '../../api/index.js'
import type {ContainerStatus, Context, Pod} from '../../api/index.js'
import {howItEnded} from '../../diagnosis/containers.js'

/** Without a probe, a container is ready from its first instant, before it has so much as read its settings. */
export const SHORTEST_UPTIME_MS = 10_000
// After a run of this length, the kubelet too takes a crash for a single one, and resets its back-off.
const HEALTHY_RUN_MS = 600_000
// One restart is common while a dependency comes up, and must not cost minutes.
const LONGEST_AFTER_ONE_RESTART_MS = 60_000
const RESTARTS_OF_A_LOOP = 3
const MARGIN_IN_A_LOOP_MS = 30_000

const UP = timerKey()

/** Says which container of these ready pods has yet to show that it stays up, if any. */
export function unprovenContainer(pods: readonly Pod[], added: ReadonlySet<Pod>, context: Context): string | undefined {
  const young = pods.flatMap(pod =>
    containersOf(pod)
      .filter(container => container.state?.running && !hasStayedUp(pod, container, context))
      .map(container => ({pod, container}))
  )
  const restarted = young.find(({container}) => container.restartCount)
  if (restarted) {
    const {name = '', restartCount = 0, lastState} = restarted.container
    const crash = `container ${name} ${howItEnded(lastState?.terminated)}, ${count(restartCount, 'restart')}`
    return `pod ${restarted.pod.metadata.name} is ready again after a crash (${crash}); making sure that it stays up`
  }
  // A pod that came later rides on the proof of another, so there has to be one: a workload may be scaled from zero.
  const isProven = new Set(young.map(({pod}) => pod)).size < pods.length
  const first = young.find(({pod}) => !isProven || !added.has(pod))
  if (!first) return undefined
  const uptime = formatDuration(SHORTEST_UPTIME_MS)
  return `container ${first.container.name ?? ''} has no readiness or startup probe; making sure that it stays up for ${uptime}`
}

/** When the last of its running containers started, on the cluster's clock. */
export function runningSince(pod: Pod): number | undefined {
  const starts = containersOf(pod).flatMap(container => startOf(pod, container) ?? [])
  return starts.length > 0 ? Math.max(...starts) : undefined
}

function hasStayedUp(pod: Pod, container: ContainerStatus, {view, memory}: Context): boolean {
  const needed = uptimeNeeded(container)
  const start = startOf(pod, container)
  if (needed === 0 || (start ?? Infinity) + needed <= view.now) return true
  // The timer begins no later than now, so a node whose clock is ahead cannot stretch the wait.
  return memory.heldFor(UP, idOf(pod, container.name, container.restartCount), needed, start)
}

/** A container that has crashed has to outlive its last run, or it may just be between two crashes. */
function uptimeNeeded({restartCount = 0, lastState, hasReadyProbe, hasLivenessProbe}: ContainerStatus): number {
  if (restartCount === 0) return hasReadyProbe ? 0 : SHORTEST_UPTIME_MS
  const {startedAt, finishedAt, exitCode} = lastState?.terminated ?? {}
  const [start, end] = [timeOf(startedAt), timeOf(finishedAt)]
  const lastRun = start === undefined || end === undefined ? 0 : Math.max(0, end - start)
  // Some workers end after so many jobs, and would never outlive that. A liveness probe's kill can look the same.
  const endsByDesign = exitCode === 0 && !hasLivenessProbe
  if (endsByDesign || lastRun >= HEALTHY_RUN_MS) return SHORTEST_UPTIME_MS
  if (restartCount >= RESTARTS_OF_A_LOOP) return lastRun + MARGIN_IN_A_LOOP_MS
  return Math.min(lastRun + SHORTEST_UPTIME_MS, restartCount === 1 ? LONGEST_AFTER_ONE_RESTART_MS : Infinity)
}

function startOf(pod: Pod, {state}: ContainerStatus): number | undefined {
  const start = timeOf(state?.running?.startedAt)
  return start === undefined ? undefined : start + lagOfNode(pod)
}

/** A kubelet cannot take a pod up before it was scheduled, and the control plane dates that. */
function lagOfNode(pod: Pod): number {
  const scheduled = timeOf(conditionOf(pod, 'PodScheduled')?.lastTransitionTime)
  const takenUp = timeOf(pod.status?.startTime)
  return scheduled === undefined || takenUp === undefined ? 0 : Math.max(0, scheduled - takenUp)
}
