import type {DeployerReport} from '../model/document.js'
import type {KubeObject} from '../model/kubernetes.js'
import type {ObjectRef} from '../model/request.js'
import {count, describe} from '../model/words.js'
import {bareVersion, sameVersion} from '../versions/version.js'
import type {Context} from './context.js'
import {DEPLOYED, deploying, type Standing} from './deployers/kind.js'
import {groupFindings, worstFirst} from './diagnosis/finding.js'
import {ALL_KINDS, isTransient} from './kinds.js'
import {withReplacements} from './members.js'
import {refOf} from './objects.js'
import {excuseFor, phaseAbove, type Found, type Overlap} from './overlap.js'
import {Descent, judgeMember, judgeTree} from './tree.js'
import {mostSerious, type Unavailable} from './view.js'
import {rowOf, type Row} from './workload.js'
import {progressing} from './workloads/kind.js'

/** One entry of `deployments`, with what the verdict needs to know besides. */
export interface Entry {
  report: DeployerReport
  /** Progressing, but all that is left awaits a person. */
  awaitsPerson: boolean
  blocked: readonly Unavailable[]
}

export interface EntryContext extends Context {
  /** Whether a failed attempt is final although it would be retried: `fail-fast`, or time is up. */
  noMoreAttempts: boolean
}

const UNKNOWN = {chart: '', source: '', follows: '', runningVersion: ''}

export function judgeMatch({kind, match}: Found, overlap: Overlap, context: EntryContext): Entry {
  const ref = refOf(kind.resource, match.object)
  const descent = new Descent(overlap.listed)
  const tree = descent.read(() => judgeTree(kind, match, phaseAbove(describe(ref), overlap), context, descent))
  const chart = match.wanted.type === 'chart' ? match.wanted.chart : ''
  if (!tree) return assemble({...ref, ...UNKNOWN, chart}, deploying(''), [], descent, context)

  const {source, follows, runningVersion} = tree.judgement
  const about = {...ref, chart: tree.judgement.chart, source, follows, runningVersion}
  const excuse = tree.judgement.excuse ?? excuseFor(describe(ref), overlap)
  const entry = assemble(about, {...tree.judgement, excuse}, tree.rows, descent, context)
  if (
    chart &&
    entry.report.state === 'rolled_out' &&
    runningVersion &&
    !sameVersion(runningVersion, context.goal.version)
  ) {
    context.remarks.doubt(
      `${describe(ref)} runs ${runningVersion}, which is newer than ${bareVersion(context.goal.version)}`
    )
  }
  return {...entry, report: {...entry.report, problems: groupFindings(tree.causes)}}
}

/** An entry for a workload that the user named, which holds that workload. */
export function judgeNamed(ref: ObjectRef, context: EntryContext): Entry {
  const descent = new Descent()
  const rows = descent.read(() => rowsOfNamed(ref, context, descent))
  return assemble({...ref, ...UNKNOWN}, DEPLOYED, rows ?? [], descent, context)
}

function rowsOfNamed(ref: ObjectRef, context: Context, descent: Descent): Row[] {
  const {view} = context
  const kind = ALL_KINDS.find(({resource}) => resource.kind === ref.kind)
  const object = kind && view.get<KubeObject>(kind.resource, ref.namespace, ref.name)
  // A finished Job may be cleared away while the others are still awaited.
  const outcome = `outcome of ${describe(ref)}`
  if (!object) {
    const absent = progressing('does not exist', 'Check the kind, namespace and name in `workloads`.')
    return (view.recall(outcome) as Row[] | undefined) ?? [rowOf(ref, absent)]
  }
  const members = withReplacements([{kind, object}], context)
  const rows = members.flatMap(member => judgeMember(member, {spec: 'wanted'}, context, descent))
  const finished = rows.every(({report}) => report.ready || report.state === 'failed')
  if (isTransient(kind)) view.remember(outcome, finished ? rows : undefined)
  return rows
}

type About = Pick<DeployerReport, keyof ObjectRef | keyof typeof UNKNOWN>

function assemble(about: About, own: Standing, rows: readonly Row[], {blocked}: Descent, context: EntryContext): Entry {
  const pending = rows.filter(({report}) => !report.ready)
  const {state, message, nextStep = ''} = unlessExcused(combine(about, own, pending, blocked, context), own)
  const stage = state === 'rolled_out' ? 'done' : own.state === 'rolled_out' ? 'starting' : (own.stage ?? 'deploying')
  const onlyPauses = pending.length > 0 && pending.every(({report}) => report.state === 'paused')
  return {
    report: {...about, state, message, nextStep, stage, problems: [], workloads: rows.map(({report}) => report)},
    awaitsPerson: state === 'progressing' && own.state === 'rolled_out' && blocked.length === 0 && onlyPauses,
    blocked
  }
}

function unlessExcused(standing: Standing, {excuse}: Standing): Standing {
  return standing.state === 'failed' && excuse
    ? deploying(`${standing.message} (${excuse})`, standing.nextStep)
    : standing
}

/** A deployer's word counts only together with its workloads'. */
function combine(
  about: About,
  own: Standing,
  pending: readonly Row[],
  blocked: readonly Unavailable[],
  {goal, noMoreAttempts}: EntryContext
): Standing {
  const through = ({report}: Row, state: Standing['state']): Standing => {
    const subject = describe(report) === describe(about) ? '' : `${describe(report)}: `
    const others =
      state === 'progressing' && pending.length > 1 ? ` (and ${count(pending.length - 1, 'more workload')})` : ''
    return {state, message: subject + report.message + others, nextStep: report.nextStep}
  }
  if (own.state !== 'progressing' && own.state !== 'rolled_out') return own
  if (own.attemptFailed && noMoreAttempts) return {...own, state: 'failed'}

  const failure = pending.find(
    ({report, attemptFailed}) =>
      report.state === 'failed' ||
      (attemptFailed && noMoreAttempts) ||
      (report.state === 'paused' && goal.onPause === 'fail')
  )
  if (failure) return through(failure, 'failed')

  const obstacle = mostSerious(blocked)
  if (obstacle) return deploying([own.message, obstacle.message].filter(Boolean).join('; '))
  const first = mostTelling(pending)
  if (own.state === 'rolled_out') return first ? through(first, 'progressing') : own
  return !first && own.messageOnceHealthy ? {...own, message: own.messageOnceHealthy} : own
}

/** The row with the worst finding; else one that is still moving, since a pause is not what holds the wait up. */
function mostTelling(pending: readonly Row[]): Row | undefined {
  const [worst] = worstFirst(pending.flatMap(({findings}) => findings.slice(0, 1)))
  if (worst) return pending.find(({findings}) => findings[0] === worst)
  return pending.find(({report}) => report.state !== 'paused') ?? pending[0]
}
