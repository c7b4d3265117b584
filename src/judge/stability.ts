import type {KubeObject} from '../model/kubernetes.js'
import {describe} from '../model/words.js'
import type {Context} from './context.js'
import {howItEnded} from './diagnosis/containers.js'
import {refOf} from './objects.js'
import {Unavailable, unlessForbidden} from './view.js'
import type {WorkloadKind} from './workloads/kind.js'
import {containersOf, listNewPods, type Pod} from './workloads/pod.js'

/** The new pods, for a verdict that rests on them: undefined only when we may not look. Throws Unavailable. */
export function requireNewPods(
  kind: WorkloadKind,
  object: KubeObject,
  purpose: string,
  context: Context
): Pod[] | undefined {
  const pods = unlessForbidden(() => {
    const newPods = kind.newPods?.(object, context)
    return newPods ? listNewPods(newPods, context.view) : []
  })
  if (!(pods instanceof Unavailable)) return pods
  context.remarks.warn(`${pods.message}, so ${purpose}`)
  return undefined
}

/** Marks the restarts of a rolled-out workload's containers. Any change to the marks starts `stable-for` again. */
export function watchRestarts(kind: WorkloadKind, object: KubeObject, context: Context): void {
  const {view, remarks} = context
  for (const pod of requireNewPods(kind, object, 'stable-for cannot see containers restart', context) ?? []) {
    for (const {name, restartCount = 0, lastState} of containersOf(pod)) {
      const container = `${pod.metadata.uid ?? pod.metadata.name} ${name}`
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
