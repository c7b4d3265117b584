// Rule 1: a Job that was seen failed stays failed until it is run again, though its time to live removes it.

import type {KubeObject, ObjectRef} from '../../../model/kubernetes.js'
import {flagKey, helmHookOf, idOf, isTransient, refKey, refOf, valueKey} from '../../api/index.js'
import type {Context, DeployerJudgement, Release, WorkloadStatus} from '../../api/index.js'
import {attribute} from '../attribution.js'
import type {Children} from '../children.js'
import {isSettled, type Node} from '../node.js'
import {mayRemember} from './consistent.js'

interface Failure {
  node: Node
  release: Release
  wasListed: boolean
}

const EXISTED = flagKey()
const FAILED = valueKey<Map<string, Failure>>()
const OUTCOME = valueKey<Node[]>()

/** The Jobs of the deployer's present release that failed and are gone. */
export function lostFailures(
  owner: KubeObject,
  judgement: DeployerJudgement,
  {present}: Children,
  nodes: readonly Node[],
  context: Context
): Node[] {
  const {release, managed} = judgement
  const failures = context.memory.get(FAILED, idOf(owner)) ?? new Map<string, Failure>()
  context.memory.set(FAILED, idOf(owner), failures)
  const isListed = (key: string): boolean => managed.inventory.some(ref => refKey(ref) === key)
  const jobs = new Map(present.filter(({kind}) => isTransient(kind)).map(({object}) => [refKey(refOf(object)), object]))
  const nodeOf = new Map(nodes.map(node => [refKey(node.ref), node]))

  for (const [key, job] of jobs) {
    const node = nodeOf.get(key)
    // What a hook's failure means is for the deployer to say.
    if (node?.blocked || helmHookOf(job)) continue
    const status = node?.withheld ?? node?.status
    if (node && status && !isSettled(node) && hasExisted(job, context) && isOurs(status, job, release)) {
      failures.set(key, {node: {...node, status}, release, wasListed: isListed(key)})
    } else failures.delete(key)
  }
  for (const [key, failure] of failures) {
    if (isAnotherAttempt(judgement, failure.release) || (failure.wasListed && !isListed(key))) failures.delete(key)
  }
  return release.live === 'desired' ? [...failures].flatMap(([key, {node}]) => (jobs.has(key) ? [] : [node])) : []
}

/** Once a consistent read has shown a Job, whatever a watch tells of it has happened since. */
function hasExisted(job: KubeObject, context: Context): boolean {
  const {memory} = context
  return memory.seen(EXISTED, idOf(job)) || memory.seen(EXISTED, idOf(job), mayRemember(context))
}

function isOurs({state, failedAt}: WorkloadStatus, workload: KubeObject, release: Release): boolean {
  // A failure since the release began is its own, even where the Job's labels do not show that yet.
  const asApplied = release.live === 'applying' ? {...release, live: 'desired' as const} : release
  return state === 'failed' && attribute({of: 'workload', workload, since: failedAt}, asApplied) === 'this release'
}

/** Each attempt makes its Jobs again. Helm dates an attempt anew when it ends, so only like is compared with like. */
function isAnotherAttempt({release: now, attemptFailed}: DeployerJudgement, then: Release): boolean {
  if (attemptFailed || now.helm?.version !== then.helm?.version) return true
  return now.live === then.live ? now.since !== then.since : now.live === 'applying'
}

/** A named Job that has finished may be cleared away while the others are still awaited. */
export function keepOutcome(job: KubeObject, nodes: Node[], context: Context): void {
  const isFinished = nodes.every(node => isSettled(node) || node.status.state === 'failed')
  context.memory.set(OUTCOME, refKey(refOf(job)), hasExisted(job, context) && isFinished ? nodes : undefined)
}

export function lastOutcome(ref: ObjectRef, {memory}: Context): Node[] | undefined {
  return memory.get(OUTCOME, refKey(ref))
}
