import type {KubeObject} from '../model/kubernetes.js'
import {describe} from '../model/words.js'
import type {Context} from './context.js'
import {howItEnded} from './diagnosis/containers.js'
import type {Finding} from './diagnosis/finding.js'
import {refOf} from './objects.js'
import {attempt, Unavailable, type View} from './view.js'
import type {WorkloadKind} from './workloads/kind.js'
import {containersOf, listNewPods, type Pod} from './workloads/pod.js'

// Pods only cross-check, so a read of them that hangs or fails must not hold the verdict back for longer.
const UNREAD_PODS_MS = 10_000
// Without a readiness probe, a container in a crash loop is ready for a moment after each restart.
const RECOVERY_MS = 10_000

/** The new pods, for a verdict that rests on them. None, with a warning, if they cannot be had. Throws Unavailable. */
export function requireNewPods(kind: WorkloadKind, object: KubeObject, purpose: string, context: Context): Pod[] {
  const {view, remarks} = context
  const pods = attempt(() => {
    const newPods = kind.newPods?.(object, context)
    return newPods ? listNewPods(newPods, view) : []
  })
  if (!(pods instanceof Unavailable)) return pods
  if (pods.why !== 'forbidden' && !view.heldFor(`unread pods of ${uidOf(object)}`, UNREAD_PODS_MS)) throw pods
  remarks.warn(`${pods.message}, so ${purpose}`)
  return []
}

export function noteCrashes(workload: KubeObject, findings: readonly Finding[], view: View): void {
  if (findings.some(({crash}) => crash)) view.remember(crashOf(workload), view.now)
}

/** Whether a workload that looks rolled out was seen crashing, and has only just come up. */
export function isRecovering(workload: KubeObject, view: View): boolean {
  const crash = crashOf(workload)
  return view.remembers(crash) && !view.heldFor(`up since ${crash} at ${String(view.recall(crash))}`, RECOVERY_MS)
}

/** Marks the restarts of a rolled-out workload's containers. Any change to the marks starts `stable-for` again. */
export function watchRestarts(kind: WorkloadKind, object: KubeObject, context: Context): void {
  const {view, remarks} = context
  for (const pod of requireNewPods(kind, object, 'stable-for cannot see containers restart', context)) {
    for (const {name, restartCount = 0, lastState} of containersOf(pod)) {
      const container = `${uidOf(pod)} ${name}`
      if (restartCount > 0) remarks.sawRestarts(`${container} ${restartCount}`)

      const atFirstGreen = `restarts of ${container}`
      if (!view.remembers(atFirstGreen)) view.remember(atFirstGreen, restartCount)
      if (view.recall(atFirstGreen) === restartCount) continue
      remarks.warn(
        `${describe(refOf(kind.resource, object))}: container ${name} of pod ${pod.metadata.name} ` +
          `${howItEnded(lastState?.terminated)} and restarted after it was ready, so stable-for began again`
      )
    }
  }
}

function crashOf(workload: KubeObject): string {
  return `crash of ${uidOf(workload)} at ${workload.metadata.generation ?? 0}`
}

function uidOf({metadata}: KubeObject): string {
  return metadata.uid ?? metadata.name
}
