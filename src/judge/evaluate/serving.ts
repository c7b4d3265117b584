// Rule 5: rolled out means serving.

import type {KubeObject} from '../../model/kubernetes.js'
import {describe} from '../../model/words.js'
import {
  attempt,
  containersOf,
  idOf,
  listNewPods,
  nameOf,
  progressing,
  refOf,
  specIdOf,
  timerKey,
  Unavailable,
  valueKey
} from '../api/index.js'
import type {Context, Pod, Subject, WorkloadKind, WorkloadStatus} from '../api/index.js'
import {howItEnded} from '../diagnosis/containers.js'
import type {Finding} from '../diagnosis/finding.js'
import {leaf, type Node} from './node.js'

// Pods only cross-check, so a read of them that hangs or fails must not hold the verdict back for longer.
const UNREAD_PODS_MS = 10_000
// Without a readiness probe, a container in a crash loop is ready for a moment after each restart.
const RECOVERY_MS = 10_000

const UNREAD_PODS = timerKey()
const LAST_CRASH = valueKey<number>()
const UP_AGAIN = timerKey()
const RESTARTS_AT_FIRST_GREEN = valueKey<number>()

/** The node of a workload whose own status says that it has rolled out. Throws Unavailable. */
export function whileServing(
  subject: Subject<WorkloadKind>,
  status: WorkloadStatus,
  examine: () => Finding[],
  context: Context
): Node {
  const ref = refOf(subject.object)
  const notYet = (message: string): WorkloadStatus => ({...status, ...progressing(message), note: ''})
  const {wanted = 1, ready = wanted} = status.replicas ?? {}
  if (ready < wanted) {
    // It has landed but is short of pods. Scaling is no reason to wait; broken pods are.
    const pods = requireNewPods(subject, `it is unknown why ${describe(ref)} is short of pods`, context)
    const broken = pods.length > 0 ? examine().filter(({severity}) => severity !== 'slow') : []
    if (broken.length > 0) return leaf(ref, notYet(status.note ?? ''), broken)
  }
  if (context.policy.stableForMs > 0) return {...leaf(ref, status), restarts: restartsOf(subject, context)}
  if (!isRecovering(subject.object, context)) return leaf(ref, status)
  return leaf(ref, notYet('is ready again after a crash; making sure that it stays up'))
}

export function noteCrashes(workload: KubeObject, findings: readonly Finding[], {view, memory}: Context): void {
  if (findings.some(({crash}) => crash)) memory.set(LAST_CRASH, specIdOf(workload), view.now)
}

function isRecovering(workload: KubeObject, {memory}: Context): boolean {
  const crashedAt = memory.get(LAST_CRASH, specIdOf(workload))
  return crashedAt !== undefined && !memory.heldFor(UP_AGAIN, specIdOf(workload, crashedAt), RECOVERY_MS)
}

/** The new pods, for a verdict that rests on them. None, with a warning, if they cannot be had. */
function requireNewPods({kind, object}: Subject<WorkloadKind>, purpose: string, context: Context): Pod[] {
  const {view, memory, remarks} = context
  const pods = attempt(() => {
    const newPods = kind.newPods?.(object, context)
    return newPods ? listNewPods(newPods, view) : []
  })
  if (!(pods instanceof Unavailable)) return pods
  if (pods.why !== 'forbidden' && !memory.heldFor(UNREAD_PODS, idOf(object), UNREAD_PODS_MS)) throw pods
  remarks.warn(`${pods.message}, so ${purpose}`)
  return []
}

function restartsOf(subject: Subject<WorkloadKind>, context: Context): string[] {
  const {memory, remarks} = context
  return requireNewPods(subject, 'stable-for cannot see containers restart', context).flatMap(pod =>
    containersOf(pod).flatMap(({name = '', restartCount = 0, lastState}) => {
      const id = idOf(pod, name)
      const atFirstGreen = memory.get(RESTARTS_AT_FIRST_GREEN, id) ?? restartCount
      memory.set(RESTARTS_AT_FIRST_GREEN, id, atFirstGreen)
      if (atFirstGreen !== restartCount) {
        remarks.warn(
          `${nameOf(subject.object)}: container ${name} of pod ${pod.metadata.name} ` +
            `${howItEnded(lastState?.terminated)} and restarted after it was ready, so stable-for began again`
        )
      }
      return restartCount > 0 ? [`${id} ${restartCount}`] : []
    })
  )
}
