// The descent from a deployer to its workloads, through whatever deployers it nests.

import type {RevisionTarget} from '../../model/goal.js'
import type {KubeObject, ObjectRef} from '../../model/kubernetes.js'
import {describe} from '../../model/words.js'
import {
  attempt,
  deploying,
  follows,
  isTransient,
  progressing,
  refKey,
  refOf,
  Unavailable,
  understanding
} from '../api/index.js'
import type {Context, DeployerJudgement, ManagedObjects, Release, Subject, WorkloadStatus} from '../api/index.js'
import {explainDeployer, type Explained} from '../diagnosis/deployer.js'
import {attribute} from './attribution.js'
import {findChildren} from './children.js'
import {judgeDeployer} from './deployer.js'
import {allNodes, leaf, type Node} from './node.js'
import {hasMoved, keepFailure, withLostFailure} from './seen.js'
import {evaluateWorkload, onlyPending} from './workload.js'

/** What is handed down through one deployment, beside each deployer's own release. */
export interface Descent {
  /** The awaited commit, which every deployer that reads its repository has to have. */
  revision: RevisionTarget | undefined
  /** Changes when a deployer above starts or finishes, as each may change what a workload depends on. */
  epoch: string
  /** The installation's deployers that are deployments of their own, and so nobody's workloads. */
  standalone: ReadonlySet<string>
  /** The deployers that have been entered, so that releases which render each other come to an end. */
  visited: Set<string>
}

export function epochOf({state, release}: DeployerJudgement): string {
  return `, ${state === 'rolled_out' ? 'after' : 'during'} ${release.since ?? 0}`
}

/** A deployer, and what it has applied. */
export interface Deployed extends Explained, Pick<Node, 'children' | 'blocked'> {}

/** Where no deployer has a word: there is none, or it cannot be read. */
export const NO_DEPLOYER = {
  source: '',
  follows: '',
  runningVersion: '',
  release: {live: 'desired'},
  managed: {inventory: []}
} as const

export function orBlocked(children: Node[] | Unavailable): Pick<Node, 'children' | 'blocked'> {
  return children instanceof Unavailable ? {children: [], blocked: children} : {children}
}

/** The node of one object of a release; none for a deployer that has its place elsewhere. */
export function evaluate({kind, object}: Subject, release: Release, descent: Descent, context: Context): Node[] {
  const ref = refOf(object)
  if (kind.role === 'workload') {
    const workload = (): Node => evaluateWorkload({kind, object}, release, descent.epoch, context)
    const node = attempt(() => understanding(object, workload))
    return [node instanceof Unavailable ? unread(ref, node) : node]
  }
  const key = visitKey(object, context)
  if (descent.standalone.has(key) || descent.visited.has(key)) return []

  const own = attempt(() => judgeDeployer({kind, object}, {type: 'spec', revision: descent.revision}, context))
  const {judgement, causes, ...below} = evaluateDeployer(object, own, descent, context)
  if (own instanceof Unavailable) return [unread(ref, own)]
  const node = {...below, ref, status: asWorkload(judgement), findings: causes, attemptFailed: judgement.attemptFailed}
  return [attribute({of: 'workload', workload: object}, release) === 'this release' ? node : withoutFailures(node)]
}

/** Descends from a deployer that has been judged. */
export function evaluateDeployer(
  object: KubeObject,
  judgement: DeployerJudgement | Unavailable,
  descent: Descent,
  context: Context
): Deployed {
  descent.visited.add(visitKey(object, context))
  if (judgement instanceof Unavailable) {
    return {judgement: {...NO_DEPLOYER, ...deploying('')}, causes: [], ...orBlocked(judgement)}
  }
  const ref = refOf(object)
  const there = follows(judgement) ? contextOfObjects(ref, judgement.managed, context) : undefined
  if (!there) return {judgement, causes: [], children: []}

  const below = {...descent, epoch: descent.epoch + epochOf(judgement)}
  const children = (): Node[] => evaluateChildren(ref, judgement, below, there)
  const evaluated = orBlocked(attempt(() => understanding(object, children)))
  const shown = allNodes(evaluated.children).flatMap(({findings}) => findings)
  return {...explainDeployer(object, judgement, shown, there), ...evaluated}
}

function evaluateChildren(owner: ObjectRef, deployer: DeployerJudgement, descent: Descent, context: Context): Node[] {
  const {release} = deployer
  // Read even before they matter: the watches are then open, and a missing permission shows at once.
  const children = attempt(() => findChildren(deployer, context))
  if (children instanceof Unavailable) {
    if (children.why !== 'refused') throw children
    context.remarks.unverified(`the workloads of ${describe(owner)} are unverified: ${children.message}`)
    return []
  }
  if (release.live === 'previous') return []

  const nodes = children.present.flatMap(child => {
    const evaluated = evaluate(child, release, descent, context)
    if (isTransient(child.kind)) keepFailure(owner, release, evaluated, context)
    const isReached = attribute({of: 'workload', workload: child.object}, release) !== 'unknown'
    return isReached || hasMoved(child.object, evaluated, context) ? evaluated : []
  })
  const missing = release.live === 'applying' ? [] : children.missing
  return [
    ...withLostFailure(owner, release, nodes, context),
    ...missing.map(ref => leaf(ref, progressing('is in the inventory but does not exist')))
  ]
}

/** Undefined when they are on a cluster that we do not follow them to. */
function contextOfObjects(owner: ObjectRef, {remote}: ManagedObjects, context: Context): Context | undefined {
  if (!remote) return context
  if (remote.cluster && context.policy.remoteClusters) return {...context, view: context.view.through(remote.cluster)}
  const way = remote.cluster ? '; set remote-clusters: true to judge them there' : ''
  context.remarks.unverified(`the workloads of ${describe(owner)} are on another cluster, and so unverified${way}`)
  return undefined
}

function visitKey(object: KubeObject, {view}: Context): string {
  const key = refKey(refOf(object))
  // Only the last step: the way to a cluster grows with every round of a cycle through it.
  return view.via.length === 0 ? key : JSON.stringify([view.via.at(-1), object.metadata.uid, key])
}

function unread(ref: ObjectRef, blocked: Unavailable): Node {
  return {...leaf(ref, progressing(blocked.why === 'malformed' ? blocked.message : 'has not been read yet')), blocked}
}

function asWorkload({state, message, nextStep, runningVersion}: DeployerJudgement): WorkloadStatus {
  if (state === 'rolled_out') return {state, message, note: runningVersion && `runs ${runningVersion}`}
  if (state === 'failed') return {state, message, nextStep}
  return {state: state === 'suspended' ? 'paused' : 'progressing', message, nextStep}
}

function withoutFailures(node: Node): Node {
  return {...node, status: onlyPending(node.status), attemptFailed: false, children: node.children.map(withoutFailures)}
}
