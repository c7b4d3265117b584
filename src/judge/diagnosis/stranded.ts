import {idOf, isReady, listOwned, optional, pods, PODS_UNEXPLAINED, timeOf, timerKey} from '../api/index.js'
import type {Context, NewPods} from '../api/index.js'
import {slowPod, type Finding} from './finding.js'

// A pod's `deletionTimestamp` is the end of its grace period, after which a live kubelet needs only moments.
const OVERDUE_MS = 30_000

const OVERDUE = timerKey()

/** A DaemonSet or StatefulSet makes a new pod only once the old one has gone, and on a dead node it never goes. */
export function strandedFindings({owner, label, selector = label}: NewPods, context: Context): Finding[] {
  if (owner.kind === 'ReplicaSet') return []
  const owned = optional(context, PODS_UNEXPLAINED, () => listOwned(pods, owner, selector, context.view)) ?? []
  return owned.flatMap(pod => {
    const due = timeOf(pod.metadata.deletionTimestamp)
    const node = pod.spec?.nodeName
    if (due === undefined || !node) return []
    const isOverdue = context.view.now >= due && context.memory.heldFor(OVERDUE, idOf(pod), OVERDUE_MS, due)
    if (!isOverdue && !(context.timeIsUp && !isReady(pod))) return []
    const brief = `has not finished shutting down on node ${node}`
    const nextStep = `Check the node with \`kubectl describe node ${node}\`, and the pod's finalizers.`
    return [slowPod(pod, 'Terminating', `an old pod ${brief}`, {brief, nextStep})]
  })
}
