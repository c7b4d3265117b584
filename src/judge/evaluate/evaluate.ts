import type {RevisionTarget} from '../../model/goal.js'
import type {KubeObject} from '../../model/kubernetes.js'
import {attempt, follows, isTransient, nameOf, progressing, refKey, refOf, Unavailable} from '../api/index.js'
import type {Context, DeployerJudgement, ManagedObjects, Release, Subject} from '../api/index.js'
import {explainDeployer} from '../diagnosis/deployer.js'
import {attribute} from './attribution.js'
import {findChildren} from './children.js'
import {deployerNode, judgeDeployer} from './deployer.js'
import {allNodes, leaf, unread, type Node} from './node.js'
import {hasMoved, keepFailure, withLostFailure} from './seen.js'
import {evaluateWorkload, onlyPending} from './workload.js'

/** What a node hands down to the objects that it has applied. */
export interface Parent {
  release: Release
  /** The awaited commit, which every deployer that reads its repository has to have. */
  revision: RevisionTarget | undefined
  /** Changes when a deployer above starts or finishes, as each may change what a workload depends on. */
  epoch: string
  /** The installation's deployers that are deployments of their own, and so nobody's workloads. */
  standalone: ReadonlySet<string>
  /** The deployers of this deployment so far, so that releases which render each other come to an end. */
  visited: Set<string>
}

export function epochOf({state, release}: DeployerJudgement): string {
  return `, ${state === 'rolled_out' ? 'after' : 'during'} ${release.since ?? 0}`
}

/** The node of one object of a release; none for a deployer that has its place elsewhere. */
export function evaluate({kind, object}: Subject, parent: Parent, context: Context): Node[] {
  if (kind.role === 'workload') {
    const node = attempt(() => evaluateWorkload({kind, object}, parent.release, parent.epoch, context), object)
    return [node instanceof Unavailable ? unread(refOf(object), node) : node]
  }
  const key = visitKey(object, context)
  if (parent.standalone.has(key) || parent.visited.has(key)) return []
  const judgement = judgeDeployer({kind, object}, {type: 'spec', revision: parent.revision}, context)
  const node = evaluateDeployer(object, judgement, parent, context)
  const isOurs = attribute({of: 'workload', workload: object}, parent.release) === 'this release'
  return [isOurs ? node : withoutFailures(node)]
}

/** Descends from a deployer that has been judged. */
export function evaluateDeployer(
  object: KubeObject,
  judgement: DeployerJudgement | Unavailable,
  parent: Parent,
  context: Context
): Node {
  parent.visited.add(visitKey(object, context))
  if (judgement instanceof Unavailable) return unread(refOf(object), judgement)
  const there = follows(judgement) ? contextOfObjects(object, judgement.managed, context) : undefined
  if (!there) return deployerNode(object, judgement, [])

  const asParent = {...parent, release: judgement.release, epoch: parent.epoch + epochOf(judgement)}
  const found = attempt(() => evaluateChildren(object, judgement.managed, asParent, there), object)
  const below = found instanceof Unavailable ? {children: [], blocked: found} : {children: found}
  const shown = allNodes(below.children).flatMap(({findings}) => findings)
  const {explained, causes} = explainDeployer(object, judgement, shown, there)
  return {...deployerNode(object, explained, causes), ...below}
}

function evaluateChildren(owner: KubeObject, managed: ManagedObjects, parent: Parent, context: Context): Node[] {
  const {release} = parent
  // Read even before they matter: the watches are then open, and a missing permission shows at once.
  const children = attempt(() => findChildren({managed, release}, context))
  if (children instanceof Unavailable) {
    if (children.why !== 'refused') throw children
    context.remarks.unverified(`the workloads of ${nameOf(owner)} are unverified: ${children.message}`)
    return []
  }
  if (release.live === 'previous') return []

  const nodes = children.present.flatMap(child => {
    const evaluated = evaluate(child, parent, context)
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
function contextOfObjects(owner: KubeObject, {remote}: ManagedObjects, context: Context): Context | undefined {
  if (!remote) return context
  if (remote.cluster && context.policy.remoteClusters) return {...context, view: context.view.through(remote.cluster)}
  const way = remote.cluster ? '; set remote-clusters: true to judge them there' : ''
  context.remarks.unverified(`the workloads of ${nameOf(owner)} are on another cluster, and so unverified${way}`)
  return undefined
}

function visitKey(object: KubeObject, {view}: Context): string {
  const key = refKey(refOf(object))
  // Only the last step: the way to a cluster grows with every round of a cycle through it.
  return view.via.length === 0 ? key : JSON.stringify([view.via.at(-1), object.metadata.uid, key])
}

function withoutFailures({status, deployer, children, ...node}: Node): Node {
  const retold = {status: onlyPending(status), deployer: deployer && {...deployer, attemptFailed: false}}
  return {...node, ...retold, children: children.map(withoutFailures)}
}
