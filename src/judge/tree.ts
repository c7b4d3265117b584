import type {KubeObject} from '../model/kubernetes.js'
import {describe} from '../model/words.js'
import {blameFor, limitedTo, type Blame} from './blame.js'
import type {Context} from './context.js'
import {
  deploying,
  follows,
  type Contents,
  type DeployerJudgement,
  type DeployerKind,
  type Match
} from './deployers/kind.js'
import {explainDeployer, type Explained} from './diagnosis/deployer.js'
import {isDeployer, isTransient, type Member} from './kinds.js'
import {findMembers} from './members.js'
import {refOf} from './objects.js'
import {attempt, Unavailable, type View} from './view.js'
import {judgeWorkload, rowOf, type Row} from './workload.js'
import {progressing, type WorkloadJudgement} from './workloads/kind.js'

/** The state of one descent from a deployment to its workloads. */
export class Descent {
  /** The reads that had no answer. While there is one, nothing here is green. */
  readonly blocked: Unavailable[] = []
  private readonly visited = new Set<string>()

  /** `listed`: the installation's deployers that are reported on their own, and so not again as workloads. */
  constructor(private readonly listed: ReadonlySet<string> = new Set()) {}

  /** False the second time, so that releases which render each other come to an end. */
  enters(kind: DeployerKind, object: KubeObject, {view}: Context): boolean {
    // Only the last Secret: the way to a cluster grows with every round of a cycle through it.
    const key = JSON.stringify([view.via.at(-1), object.metadata.uid, refOf(kind.resource, object)])
    if (view.via.length === 0 && this.listed.has(describe(refOf(kind.resource, object)))) return false
    return !this.visited.has(key) && Boolean(this.visited.add(key))
  }

  /** Undefined when the read is blocked. */
  read<T>(read: () => T): T | undefined {
    const result = attempt(read)
    if (!(result instanceof Unavailable)) return result
    this.blocked.push(result)
    return undefined
  }
}

interface Tree extends Explained {
  /** Every workload below the deployer, those of nested deployers included. */
  rows: Row[]
}

/**
 * A deployer and all that it has applied; `above` is the phase of those that apply it.
 * Throws Unavailable only when the deployer itself cannot be judged.
 */
export function judgeTree(kind: DeployerKind, match: Match, above: string, context: Context, descent: Descent): Tree {
  const {object} = match
  descent.enters(kind, object, context)
  const claimed = kind.judge(match, context)
  const following = follows(claimed)
  const deleted = following && object.metadata.deletionTimestamp !== undefined
  const judgement = deleted ? {...claimed, ...deploying('is being deleted'), attemptFailed: false} : claimed
  const name = describe(refOf(kind.resource, object))
  const there = following ? contextOfContents(name, judgement.contents, context) : undefined
  if (!there) return {judgement, rows: [], causes: []}

  const rows = descent.read(() => judgeContents(name, withContentsToJudge(judgement), above, there, descent)) ?? []
  const shown = rows.flatMap(({findings}) => findings)
  return {...explainDeployer(object, judgement, shown, there), rows}
}

/** Workloads that may be another version's are passed over, but never under a deployer that says it is done. */
function withContentsToJudge(judgement: DeployerJudgement): DeployerJudgement {
  const {state, contents} = judgement
  if (state !== 'rolled_out' || contents.holds === 'wanted') return judgement
  return {...judgement, contents: {...contents, holds: 'overlaid'}}
}

/** Undefined when the contents are on a cluster that we do not follow them to. */
function contextOfContents(name: string, {elsewhere}: Contents, context: Context): Context | undefined {
  if (!elsewhere) return context
  if (elsewhere.secret && context.goal.remoteClusters) return {...context, view: context.view.through(elsewhere.secret)}
  const way = elsewhere.secret ? '; set remote-clusters: true to judge them there' : ''
  context.remarks.doubt(`the workloads of ${name} are on another cluster, and so unverified${way}`)
  return undefined
}

function judgeContents(
  name: string,
  deployer: DeployerJudgement,
  above: string,
  context: Context,
  descent: Descent
): Row[] {
  const {contents} = deployer
  const {view, remarks} = context
  // Read even before they matter: the watches are then open, and a missing permission shows at once.
  const members = attempt(() => findMembers(contents, context))
  if (members instanceof Unavailable) {
    if (members.why !== 'refused') throw members
    remarks.doubt(`the workloads of ${name} are unverified: ${members.message}`)
    return []
  }
  if (contents.holds === 'previous') return []

  // A Job's time to live can remove it before its failure is confirmed.
  const releasedAt = contents.release?.startedAt
  const lostFailure = `failed Job of ${name} released at ${releasedAt ?? 0}`
  const rows = members.present.flatMap(member => {
    const blame = blameFor(member.object, deployer, above)
    const judged = judgeMember(member, blame, context, descent)
    const failed = judged.find(({report}) => report.state === 'failed')
    if (failed && isTransient(member.kind) && releasedAt !== undefined) view.remember(lostFailure, failed)
    return blame.spec !== 'either' || hasMoved(member, judged, view) ? judged : []
  })
  const failed = view.recall(lostFailure) as Row | undefined
  if (failed && !rows.some(({report}) => describe(report) === describe(failed.report))) rows.push(failed)

  const missing = contents.holds === 'applying' ? [] : members.missing
  return [...rows, ...missing.map(ref => rowOf(ref, progressing('is in the inventory but does not exist')))]
}

/** In mid-upgrade, a workload that has been ready all along may not have been reached yet. Showing it would mislead. */
function hasMoved({object}: Member, rows: readonly Row[], view: View): boolean {
  const moved = `${object.metadata.uid ?? ''} moved at ${object.metadata.generation ?? 0}`
  if (rows.some(({report}) => !report.ready)) view.remember(moved)
  return view.remembers(moved)
}

/** A workload's row, or a nested deployer's followed by those of its own workloads. */
export function judgeMember({kind, object}: Member, blame: Blame, context: Context, descent: Descent): Row[] {
  const ref = refOf(kind.resource, object)
  const unread = (): Row[] => [rowOf(ref, progressing('has not been read yet'))]
  if (!isDeployer(kind)) return descent.read(() => [judgeWorkload(kind, object, blame, context)]) ?? unread()
  if (!descent.enters(kind, object, context)) return []

  const tree = descent.read(() =>
    judgeTree(kind, {object, wanted: {type: 'spec'}}, blame.phase ?? '', context, descent)
  )
  if (!tree) return unread()
  const own = {...rowOf(ref, asWorkload(tree.judgement), tree.causes), attemptFailed: tree.judgement.attemptFailed}
  const parent = describe(ref)
  return [own, ...tree.rows].map(row => ({
    report: {
      ...row.report,
      state: limitedTo(blame, row.report).state,
      parent: row === own ? '' : row.report.parent || parent
    },
    findings: row.findings,
    attemptFailed: blame.spec === 'wanted' && row.attemptFailed
  }))
}

function asWorkload({state, message, nextStep, runningVersion}: DeployerJudgement): WorkloadJudgement {
  if (state === 'rolled_out') return {state, message, note: runningVersion && `runs ${runningVersion}`}
  if (state === 'failed') return {state, message, nextStep}
  return {state: state === 'suspended' ? 'paused' : 'progressing', message, nextStep}
}
