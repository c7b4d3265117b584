// Rule 1: what was seen counts, although the cluster no longer shows it.

import type {KubeObject, ObjectRef} from '../../model/kubernetes.js'
import {flagKey, idOf, refKey, specIdOf, valueKey, type Context, type Release} from '../api/index.js'
import {allNodes, isRolledOut, type Node} from './node.js'

const FAILED_JOB = valueKey<Node>()
const OUTCOME = valueKey<Node[]>()
const MOVED = flagKey()

/** A Job's time to live can remove it before its failure is confirmed. It counts until Helm releases again. */
export function keepFailure(
  owner: KubeObject,
  {helm, since}: Release,
  nodes: readonly Node[],
  {memory}: Context
): void {
  const failure = nodes.find(({status}) => status.state === 'failed')
  if (failure && helm && since !== undefined) memory.set(FAILED_JOB, idOf(owner, since), failure)
}

export function withLostFailure(owner: KubeObject, {since = 0}: Release, nodes: Node[], {memory}: Context): Node[] {
  const failure = memory.get(FAILED_JOB, idOf(owner, since))
  const isLost = failure && !allNodes(nodes).some(({ref}) => refKey(ref) === refKey(failure.ref))
  return isLost ? [...nodes, failure] : nodes
}

/** A named Job that has finished may be cleared away while the others are still awaited. */
export function keepOutcome(ref: ObjectRef, nodes: Node[], {memory}: Context): void {
  const finished = nodes.every(({status}) => status.state === 'rolled_out' || status.state === 'failed')
  memory.set(OUTCOME, refKey(ref), finished ? nodes : undefined)
}

export function lastOutcome(ref: ObjectRef, {memory}: Context): Node[] | undefined {
  return memory.get(OUTCOME, refKey(ref))
}

/** In mid-upgrade, a workload that has been ready all along may not have been reached yet. Showing it would mislead. */
export function hasMoved(object: KubeObject, nodes: readonly Node[], {memory}: Context): boolean {
  return memory.seen(MOVED, specIdOf(object), !allNodes(nodes).every(isRolledOut))
}
