import type {KubeObject} from '../model/kubernetes.js'
import {describe} from '../model/words.js'
import type {Context} from './context.js'
import {deploying, type Contents, type DeployerJudgement, type DeployerKind, type Match} from './deployers/kind.js'
import type {Finding} from './diagnosis/finding.js'
import {hookFindings} from './diagnosis/hooks.js'
import {isDeployer, type Member} from './kinds.js'
import {findMembers} from './members.js'
import {refOf} from './objects.js'
import {attempt, Unavailable} from './view.js'
import {judgeWorkload, limitedTo, rowOf, type Blame, type Row} from './workload.js'
import {progressing, type WorkloadJudgement} from './workloads/kind.js'

// Timestamps have whole seconds, and come from the clocks of different machines.
const CLOCK_SLACK_MS = 2_000

/** The state of one descent from a deployment to its workloads. */
export class Descent {
  /** The reads that had no answer. While there is one, nothing here is green. */
  readonly blocked: Unavailable[] = []
  private readonly visited = new Set<string>()

  /** False the second time, so that releases which render each other come to an end. */
  enters(kind: DeployerKind, object: KubeObject, {view}: Context): boolean {
    const key = JSON.stringify([view.via, refOf(kind.resource, object)])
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

export interface Tree {
  judgement: DeployerJudgement
  /** Every workload below the deployer, those of nested deployers included. */
  rows: Row[]
  hooks: Finding[]
}

/** A deployer and all that it has applied. Throws Unavailable only when the deployer itself cannot be judged. */
export function judgeTree(kind: DeployerKind, match: Match, context: Context, descent: Descent): Tree {
  const {object} = match
  descent.enters(kind, object, context)
  const claimed = kind.judge(match, context)
  const following = claimed.state !== 'not_following' && claimed.state !== 'suspended'
  const deleted = following && object.metadata.deletionTimestamp !== undefined
  const judgement = deleted ? {...claimed, ...deploying('is being deleted'), attemptFailed: false} : claimed
  const name = describe(refOf(kind.resource, object))
  const there = following ? contextOfContents(name, judgement.contents, context) : undefined
  if (!there) return {judgement, rows: [], hooks: []}

  const rows = descent.read(() => judgeContents(name, judgement.contents, there, descent)) ?? []
  const inTrouble = judgement.state === 'failed' || judgement.attemptFailed || judgement.contents.holds === 'applying'
  return {judgement, rows, hooks: inTrouble ? hookFindings(judgement.contents, judgement.message, there) : []}
}

/** Undefined when the contents are on a cluster that we do not follow them to. */
function contextOfContents(name: string, {elsewhere}: Contents, context: Context): Context | undefined {
  if (!elsewhere) return context
  if (elsewhere.secret && context.goal.remoteClusters) return {...context, view: context.view.through(elsewhere.secret)}
  const way = elsewhere.secret ? '; set remote-clusters: true to judge them there' : ''
  context.remarks.doubt(`the workloads of ${name} are on another cluster, and so unverified${way}`)
  return undefined
}

function judgeContents(name: string, contents: Contents, context: Context, descent: Descent): Row[] {
  // Read even before they matter: the watches are then open, and a missing permission shows at once.
  const members = attempt(() => findMembers(contents, context))
  if (members instanceof Unavailable) {
    if (members.why !== 'refused') throw members
    context.remarks.doubt(`the workloads of ${name} are unverified: ${members.message}`)
    return []
  }
  if (contents.holds === 'previous') return []

  const rows = members.present.flatMap(member => {
    const blame = blameFor(member.object, contents)
    const judged = judgeMember(member, blame, context, descent)
    return contents.holds !== 'applying' || blame === 'all' || hasMoved(member, judged, context) ? judged : []
  })
  const missing = contents.holds === 'applying' ? [] : members.missing
  return [...rows, ...missing.map(ref => rowOf(ref, progressing('is in the inventory but does not exist')))]
}

function blameFor(object: KubeObject, {holds, release}: Contents): Blame {
  if (holds === 'wanted') return 'all'
  if (holds !== 'applying' || !release) return 'none'
  const chart = object.metadata.labels?.['helm.sh/chart']?.split('_')[0] ?? ''
  if (chart.endsWith(`-${release.version}`) || chart.endsWith(`-v${release.version}`)) return 'all'
  return release.startedAt === undefined ? 'none' : {podsSince: release.startedAt - CLOCK_SLACK_MS}
}

/** In mid-upgrade, a workload that has been ready all along may not have been reached yet. Showing it would mislead. */
function hasMoved({object}: Member, rows: readonly Row[], {view}: Context): boolean {
  const moved = `${object.metadata.uid ?? ''} moved at ${object.metadata.generation ?? 0}`
  if (rows.some(({report}) => !report.ready)) view.remember(moved)
  return view.remembers(moved)
}

/** A workload's row, or a nested deployer's followed by those of its own workloads. */
export function judgeMember({kind, object}: Member, blame: Blame, context: Context, descent: Descent): Row[] {
  const ref = refOf(kind.resource, object)
  const unread = [rowOf(ref, progressing('has not been read yet'))]
  if (!isDeployer(kind)) return descent.read(() => [judgeWorkload(kind, object, blame, context)]) ?? unread
  if (!descent.enters(kind, object, context)) return []

  const tree = descent.read(() => judgeTree(kind, {object, wanted: {type: 'spec'}}, context, descent))
  if (!tree) return unread
  const below = tree.rows.map(({report, findings, attemptFailed}) => ({
    report: {...report, state: limitedTo(blame, report).state, parent: report.parent || describe(ref)},
    findings,
    attemptFailed: blame === 'all' && attemptFailed
  }))
  const own = rowOf(ref, limitedTo(blame, asWorkload(tree.judgement)), tree.hooks)
  return [{...own, attemptFailed: blame === 'all' && tree.judgement.attemptFailed}, ...below]
}

function asWorkload({state, message, nextStep, runningVersion}: DeployerJudgement): WorkloadJudgement {
  if (state === 'rolled_out') return {state, message, note: runningVersion && `runs ${runningVersion}`}
  if (state === 'failed') return {state, message, nextStep}
  return {state: state === 'suspended' ? 'paused' : 'progressing', message, nextStep}
}
