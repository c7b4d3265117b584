// Rules 2 and 3: a deployer's yes needs its workloads' agreement, and its no stands.

import type {ChartTarget, Policy, Target} from '../../model/goal.js'
import type {ObjectRef} from '../../model/kubernetes.js'
import type {DeploymentNode} from '../../model/tree.js'
import {count, describe, shortCommit} from '../../model/words.js'
import {bareVersion, sameVersion} from '../../versions/version.js'
import {DEPLOYED, deploying, mostSerious, refKey, type Context, type Status, type Unavailable} from '../api/index.js'
import {worstFirst} from '../diagnosis/finding.js'
import {attribute} from './attribution.js'
import {allNodes, isRolledOut, reportOf, type Node} from './node.js'
import type {Root} from './targets.js'

/** One entry of `deployments`, with what the verdict needs to know besides. */
export interface Folded {
  target: Target
  report: DeploymentNode
  /** Progressing, but all that is left awaits a person. */
  awaitsPerson: boolean
  blocked: readonly Unavailable[]
  restarts: readonly string[]
}

/** One state for a deployer and all that is below it. */
export function fold(root: Root, timeIsUp: boolean, {policy, remarks}: Context): Folded {
  const {target, ref, deployer} = root
  const own = deployer ?? (target.type === 'object' ? DEPLOYED : deploying(''))
  const nodes = allNodes(root.children)
  const pending = nodes.filter(node => !isRolledOut(node))
  const blocked = [root, ...nodes].flatMap(node => node.blocked ?? [])
  const combined = combine(ref, own, pending, blocked, {...policy, failFast: policy.failFast || timeIsUp})
  const {state, message, nextStep = ''} = combined.state === 'failed' ? attributed(combined, root) : combined

  const {chart = '', source = '', follows = '', runningVersion = ''} = deployer ?? {}
  if (target.type === 'chart' && state === 'rolled_out' && runsOther(runningVersion, target)) {
    remarks.object(`${describe(ref)} runs ${runningVersion}, which is newer than ${bareVersion(target.version)}`)
  }
  const about = {...ref, chart: target.type === 'chart' ? target.name : chart, source, follows, runningVersion}
  const stage = state === 'rolled_out' ? 'done' : own.state === 'rolled_out' ? 'starting' : (own.stage ?? 'deploying')
  const {problems, children} = reportOf(root)
  const onlyPauses = pending.length > 0 && pending.every(({status}) => status.state === 'paused')
  return {
    target,
    report: {...about, state, message, nextStep, stage, problems, children},
    awaitsPerson: state === 'progressing' && own.state === 'rolled_out' && blocked.length === 0 && onlyPauses,
    blocked,
    restarts: nodes.flatMap(({restarts = []}) => restarts)
  }
}

export function runsOther(runningVersion: string, {version}: ChartTarget): boolean {
  return runningVersion !== '' && !sameVersion(runningVersion, version)
}

function combine(root: ObjectRef, own: Status, pending: Node[], blocked: Unavailable[], policy: Policy): Status {
  const through = ({ref, status}: Node, state: Status['state']): Status => {
    const subject = refKey(ref) === refKey(root) ? '' : `${describe(ref)}: `
    const others =
      state === 'progressing' && pending.length > 1 ? ` (and ${count(pending.length - 1, 'more workload')})` : ''
    return {state, message: subject + status.message + others, nextStep: status.nextStep}
  }
  if (own.state !== 'progressing' && own.state !== 'rolled_out') return own
  if (own.attemptFailed && policy.failFast) return {...own, state: 'failed'}

  const failure = pending.find(
    ({status: {state}, deployer}) =>
      state === 'failed' ||
      (deployer?.attemptFailed && policy.failFast) ||
      (state === 'paused' && policy.onPause === 'fail')
  )
  if (failure) return through(failure, 'failed')

  const obstacle = mostSerious(blocked)
  if (obstacle) {
    const nextStep = obstacle.why === 'malformed' ? 'Correct the object or, if it is valid, please report this.' : ''
    return deploying([own.message, obstacle.message].filter(Boolean).join('; '), nextStep)
  }
  const first = mostTelling(pending)
  if (own.state === 'rolled_out') return first ? through(first, 'progressing') : own
  return !first && own.messageOnceHealthy ? {...own, message: own.messageOnceHealthy} : own
}

/** A failure that is not this release's leaves the deployment progressing, and says why. */
function attributed(failure: Status, {target, deployer, awaitedParent}: Root): Status {
  if (!deployer || target.type === 'object') return failure
  const {release, later} = deployer
  const attribution = attribute({of: 'deployment'}, {...release, later, awaitedParent})
  if (attribution === 'this release') return failure
  const wanted = target.type === 'chart' ? bareVersion(target.version) : shortCommit(target.commit)
  const why =
    attribution === 'a later release'
      ? `under ${later ?? ''}, which is not held against ${wanted}`
      : `${awaitedParent ?? ''} has yet to apply the commit, which may mend that`
  return deploying(`${failure.message} (${why})`, failure.nextStep)
}

/** The node with the worst finding; else one that is still moving, since a pause is not what holds the wait up. */
function mostTelling(pending: readonly Node[]): Node | undefined {
  const [worst] = worstFirst(pending.flatMap(({findings}) => findings.slice(0, 1)))
  if (worst) return pending.find(({findings}) => findings[0] === worst)
  return pending.find(({status}) => status.state !== 'paused') ?? pending[0]
}
