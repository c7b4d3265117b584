import {revisionAmong, type Target} from '../../model/goal.js'
import type {KubeObject, ObjectRef} from '../../model/kubernetes.js'
import {describe} from '../../model/words.js'
import {attempt, follows, isTransient, progressing, refKey, refOf, rolledOut, Unavailable} from '../api/index.js'
import type {Context} from '../api/index.js'
import type {Origin} from './attribution.js'
import {withReplacements} from './children.js'
import {deployerNode, judgeDeployer} from './deployer.js'
import {epochOf, evaluate, evaluateDeployer, type Parent} from './evaluate.js'
import type {Match} from './match.js'
import {allNodes, leaf, unread, type Node} from './node.js'
import {keepOutcome, lastOutcome} from './seen/jobs.js'
import {vanishedWorkloads} from './seen/vanished.js'
import {hiddenKinds, unlessUnchecked} from './unverified.js'

const NO_DEPLOYER = {
  state: 'rolled_out',
  runningVersion: '',
  release: {live: 'desired'},
  managed: {inventory: []}
} as const

/** The root of one deployment. */
export interface Root extends Node, Pick<Origin, 'awaitedParent'> {
  target: Target
  /** The deployer, where it was matched and is still there. */
  object?: KubeObject
}

/** A root for each match, and then one for each object that the user named. */
export function evaluateTargets(targets: readonly Target[], matches: readonly Match[], context: Context): Root[] {
  // The deployers of one repository often apply each other, so all have their say before any is descended from.
  const judged = matches.map(match => ({...match, judgement: judgeDeployer(match, match.target, context)}))
  const ofRevision = judged.filter(({target}) => target.type === 'revision')
  const appliers = new Map<string, Node>()
  const standalone = new Set<string>()
  for (const {object, judgement} of ofRevision) {
    const key = refKey(refOf(object))
    // One that follows the revision is a deployment of its own. One that does not is a workload of what applies it.
    if (judgement instanceof Unavailable || judgement.state !== 'not_following') standalone.add(key)
    if (judgement instanceof Unavailable || !follows(judgement) || judgement.managed.remote) continue
    const applier = deployerNode(object, judgement, [])
    for (const child of judgement.managed.inventory.map(refKey)) if (child !== key) appliers.set(child, applier)
  }
  const listing = ofRevision.flatMap(({judgement}) =>
    judgement instanceof Unavailable || !follows(judgement) || judgement.managed.inventory.length === 0
      ? []
      : [judgement]
  )
  const top = {
    appliers: listing,
    release: {live: 'desired'} as const,
    revision: revisionAmong(targets),
    epoch: '',
    standalone
  }

  const roots = judged.map(({target, object, judgement}): Root => {
    const above = target.type === 'revision' ? ancestorsOf(refOf(object), appliers) : []
    const epoch = above.map(({deployer}) => deployer && epochOf(deployer)).join('')
    const node = evaluateDeployer(object, judgement, {...top, epoch, visited: new Set()}, context)
    const [parent] = above
    const isAwaited = parent?.deployer?.state === 'progressing' && parent.deployer.release.live === 'previous'
    return {...node, target, object, awaitedParent: isAwaited ? describe(parent.ref) : undefined}
  })
  const nested = new Set(roots.flatMap(({children}) => allNodes(children).map(({ref}) => refKey(ref))))
  const isRepeat = ({target, ref}: Root): boolean =>
    target.type === 'revision' && !standalone.has(refKey(ref)) && nested.has(refKey(ref))
  const named = targets
    .filter(target => target.type === 'object')
    .map(target => ({
      ...evaluateNamed(target.ref, {...top, appliers: [], standalone: new Set(), visited: new Set()}, context),
      target
    }))
  return [...roots.filter(root => !isRepeat(root)), ...named]
}

/** Nearest first. */
function ancestorsOf(ref: ObjectRef, appliers: ReadonlyMap<string, Node>): Node[] {
  const ancestors = new Set<Node>()
  for (let next = appliers.get(refKey(ref)); next && !ancestors.has(next); next = appliers.get(refKey(next.ref))) {
    ancestors.add(next)
  }
  return [...ancestors]
}

/** A named object has no deployer: it is a deployment that holds itself, at whatever spec it has. */
function evaluateNamed(ref: ObjectRef, parent: Parent, context: Context): Node {
  const kind = context.kinds.get(ref)
  const children = attempt(() => {
    const object = kind && context.view.get<KubeObject>(kind.resource, ref.namespace, ref.name)
    if (!kind || !object) {
      const absent = progressing('does not exist', 'Check the kind, namespace and name in `workloads`.')
      return lastOutcome(ref, context) ?? [leaf(ref, absent)]
    }
    const found = {...withReplacements([{kind, object}], context), missing: []}
    const {present, hidden} = found
    const [, unchecked] = context.remarks.collect(() => hiddenKinds(object, {inventory: []}, hidden, context))
    const nodes = present
      .flatMap(subject => evaluate(subject, parent, context))
      .map(node => ({...node, status: unlessUnchecked(node.status, object, unchecked, context.remarks)}))
    if (isTransient(kind)) keepOutcome(object, nodes, context)
    // A deployer keeps track of its own workloads. For a workload, it is its Canary or Rollout that may vanish.
    return kind.role === 'workload'
      ? [...nodes, ...vanishedWorkloads(object, NO_DEPLOYER, found, nodes, context)]
      : nodes
  })
  return children instanceof Unavailable ? unread(ref, children) : {...leaf(ref, rolledOut()), children}
}
