import {revisionAmong, type ObjectTarget, type RevisionTarget, type Target} from '../../model/goal.js'
import type {KubeObject, ObjectRef} from '../../model/kubernetes.js'
import {describe} from '../../model/words.js'
import {attempt, DEPLOYED, follows, isTransient, progressing, refKey, refOf, Unavailable} from '../api/index.js'
import type {Context, DeployerJudgement} from '../api/index.js'
import type {Origin} from './attribution.js'
import {withReplacements} from './children.js'
import {judgeDeployer} from './deployer.js'
import {epochOf, evaluate, evaluateDeployer, NO_DEPLOYER, orBlocked, type Deployed} from './evaluate.js'
import type {Match} from './match.js'
import {allNodes, leaf} from './node.js'
import {keepOutcome, lastOutcome} from './seen.js'

/** A deployment with all that is below it, yet to be folded. */
export interface Tree extends Deployed {
  target: Target
  ref: ObjectRef
  origin: Origin
}

interface Judged extends Match {
  ref: ObjectRef
  judgement: DeployerJudgement | Unavailable
}

/** A tree for each match, and then one for each object that the user named. */
export function evaluateTargets(targets: readonly Target[], matches: readonly Match[], context: Context): Tree[] {
  const revision = revisionAmong(targets)
  // The deployers of one repository often apply each other, so all have their say before any is descended from.
  const judged = matches.map(match => ({
    ...match,
    ref: refOf(match.object),
    judgement: attempt(() => judgeDeployer(match, match.target, context))
  }))
  const ofRevision = judged.filter(({target}) => target.type === 'revision')
  const parents = parentsAmong(ofRevision)
  // One that follows the revision is a deployment of its own. One that does not is a workload of whatever applies it.
  const standalone = new Set(ofRevision.filter(isFollowing).map(({ref}) => refKey(ref)))

  const trees = judged.map(({target, ref, object, judgement}): Tree => {
    const above = ancestorsOf(ref, parents)
    const epoch = above.map(each => epochOf(each.judgement)).join('')
    const descent = {revision, epoch, standalone, visited: new Set<string>()}
    const deployed = evaluateDeployer(object, judgement, descent, context)
    const {release, later} = deployed.judgement
    const [parent] = above
    const isAwaited = parent?.judgement.state === 'progressing' && parent.judgement.release.live === 'previous'
    return {
      ...deployed,
      target,
      ref,
      origin: {...release, later, ...(isAwaited && {awaitedParent: describe(parent.ref)})}
    }
  })
  const nested = new Set(trees.flatMap(({children}) => allNodes(children).map(({ref}) => refKey(ref))))
  const isRepeat = ({target, ref}: Tree): boolean =>
    target.type === 'revision' && !standalone.has(refKey(ref)) && nested.has(refKey(ref))
  const named = targets.filter(target => target.type === 'object')
  return [...trees.filter(tree => !isRepeat(tree)), ...named.map(target => evaluateNamed(target, revision, context))]
}

function isFollowing({judgement}: Judged): boolean {
  return judgement instanceof Unavailable || judgement.state !== 'not_following'
}

interface Applier {
  ref: ObjectRef
  judgement: DeployerJudgement
}

/** For each of the deployers that another of them applies, that other one. */
function parentsAmong(deployers: readonly Judged[]): Map<string, Applier> {
  const keys = new Set(deployers.map(({ref}) => refKey(ref)))
  const parents = new Map<string, Applier>()
  for (const {ref, judgement} of deployers) {
    if (judgement instanceof Unavailable || !follows(judgement) || judgement.managed.remote) continue
    for (const key of judgement.managed.inventory.map(refKey)) {
      if (keys.has(key) && key !== refKey(ref)) parents.set(key, {ref, judgement})
    }
  }
  return parents
}

/** Nearest first. */
function ancestorsOf(ref: ObjectRef, parents: ReadonlyMap<string, Applier>): Applier[] {
  const ancestors = new Map<string, Applier>()
  for (let next = parents.get(refKey(ref)); next; next = parents.get(refKey(next.ref))) {
    if (ancestors.has(refKey(next.ref))) break
    ancestors.set(refKey(next.ref), next)
  }
  return [...ancestors.values()]
}

/** A named object has no deployer: it is a deployment that holds itself, at whatever spec it has. */
function evaluateNamed(target: ObjectTarget, revision: RevisionTarget | undefined, context: Context): Tree {
  const {ref} = target
  const judgement = {...NO_DEPLOYER, ...DEPLOYED}
  const kind = context.kinds.get(ref)
  const children = attempt(() => {
    const object = kind && context.view.get<KubeObject>(kind.resource, ref.namespace, ref.name)
    if (!kind || !object) {
      const absent = progressing('does not exist', 'Check the kind, namespace and name in `workloads`.')
      return lastOutcome(ref, context) ?? [leaf(ref, absent)]
    }
    const descent = {revision, epoch: '', standalone: new Set<string>(), visited: new Set<string>()}
    const subjects = withReplacements([{kind, object}], context)
    const nodes = subjects.flatMap(subject => evaluate(subject, judgement.release, descent, context))
    if (isTransient(kind)) keepOutcome(ref, nodes, context)
    return nodes
  })
  return {target, ref, origin: judgement.release, judgement, causes: [], ...orBlocked(children)}
}
