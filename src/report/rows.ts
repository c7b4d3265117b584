import type {DeploymentState, Problem, WorkloadState} from '../model/document.js'
import type {ObjectName} from '../model/kubernetes.js'
import type {Snapshot} from '../model/snapshot.js'
import {oneLine} from '../model/text.js'
import type {DeploymentNode, WorkloadNode} from '../model/tree.js'
import {describe} from '../model/words.js'
import type {Badge} from './verdict-words.js'

export type RowState = DeploymentState | WorkloadState

/** A deployment or a workload, as every report lists it. A workload that the user named is both, in one row. */
export interface ReportRow {
  object: ObjectName
  /** Unique in its installation, even when two deployments share a workload. */
  key: string
  /** 0 for a deployment. */
  depth: number
  state: RowState
  message: string
  nextStep: string
  problems: Problem[]
  /** Whether it, or anything beneath it, is not rolled out or has a problem. */
  troubled: boolean
  deployer?: DeploymentNode
  workload?: WorkloadNode
}

/** Worst first. */
export const ROW_BADGES: Record<RowState, Badge> = {
  failed: {label: 'failed', tone: 'bad'},
  paused: {label: 'paused', tone: 'held'},
  progressing: {label: 'progressing', tone: 'busy'},
  unverified: {label: 'unverified', tone: 'doubt'},
  suspended: {label: 'suspended', tone: 'held'},
  not_following: {label: 'not following', tone: 'doubt'},
  rolled_out: {label: 'rolled out', tone: 'good'}
}

const STATES_WORST_FIRST = Object.keys(ROW_BADGES)

/** A row followed by all that is beneath it. */
interface Branch {
  rows: ReportRow[]
  /** Of its worst row; the lowest comes first. */
  rank: number
}

/** A problem that is known puts a row above the others of its state. */
export function rankOf(row: Pick<ReportRow, 'state' | 'problems'>): number {
  return STATES_WORST_FIRST.indexOf(row.state) * 2 + (row.problems.length > 0 ? 0 : 1)
}

const HEALTHY_RANK = rankOf({state: 'rolled_out', problems: []})

function flatten(branches: Branch[]): ReportRow[] {
  return branches.toSorted((a, b) => a.rank - b.rank).flatMap(({rows}) => rows)
}

function branch(head: Omit<ReportRow, 'troubled'>, beneath: Branch[]): Branch {
  const rank = beneath.reduce((worst, child) => Math.min(worst, child.rank), rankOf(head))
  return {rank, rows: [{...head, troubled: rank < HEALTHY_RANK}, ...flatten(beneath)]}
}

function workloadBranch(owner: string, workload: WorkloadNode, depth: number): Branch {
  const {state, message, nextStep, problems} = workload
  const key = `${owner} ${describe(workload)}`
  const beneath = workload.children.map(child => workloadBranch(owner, child, depth + 1))
  return branch({object: workload, key, depth, state, message, nextStep, problems, workload}, beneath)
}

function deployerBranch(deployer: DeploymentNode): Branch {
  const key = describe(deployer)
  const itself = deployer.children.find(child => describe(child) === key)
  const beneath = deployer.children
    .flatMap(child => (child === itself ? child.children : [child]))
    .map(child => workloadBranch(key, child, 1))
  const head = {
    object: deployer,
    key,
    depth: 0,
    state: deployer.state === 'progressing' && itself?.state === 'paused' ? itself.state : deployer.state,
    message: (itself?.message ?? '') || deployer.message,
    nextStep: (itself?.nextStep ?? '') || deployer.nextStep,
    problems: [...deployer.problems, ...(itself?.problems ?? [])],
    deployer,
    workload: itself
  }
  return branch(head, beneath)
}

/** Every deployment followed by its workloads, nested ones under their parent, trouble on top at each level. */
export function rowsOf(snapshot: Snapshot): ReportRow[] {
  return flatten(snapshot.deployments.map(deployerBranch))
}

/** What there is to say of a row: what it waits for, else what is worth knowing. */
export function remarkOf(row: ReportRow): string {
  return row.message || (row.workload?.note ?? '')
}

/** Whether the reason, which may have been put on one line, already holds the row's message. */
export function isQuotedIn(reason: string, {message}: ReportRow): boolean {
  return message !== '' && oneLine(reason).includes(oneLine(message))
}

/** Whether its message only retells its pod counts and its problems, which the reports show anyway. */
export function isToldByProblems({state, problems, workload}: ReportRow): boolean {
  return state === 'progressing' && problems.length > 0 && workload?.replicas !== undefined && !workload.progressive
}
