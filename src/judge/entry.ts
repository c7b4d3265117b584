import type {DeployerReport} from '../model/document.js'
import type {KubeObject} from '../model/kubernetes.js'
import type {ObjectRef} from '../model/request.js'
import {count, describe} from '../model/words.js'
import {bareVersion, sameVersion} from '../versions/version.js'
import type {Context} from './context.js'
import {DEPLOYED, deploying, type DeployerKind, type Match, type Standing} from './deployers/kind.js'
import {groupFindings, summarise, type Finding} from './diagnosis/finding.js'
import {ALL_KINDS} from './kinds.js'
import {withReplacements} from './members.js'
import {refOf} from './objects.js'
import {Descent, judgeMember, judgeTree, type Tree} from './tree.js'
import type {Unavailable} from './view.js'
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

export function judgeMatch(kind: DeployerKind, match: Match, context: EntryContext): Entry {
  const ref = refOf(kind.resource, match.object)
  const descent = new Descent()
  const tree = descent.read(() => judgeTree(kind, match, context, descent))
  const chart = match.wanted.type === 'chart' ? match.wanted.chart : ''
  if (!tree) return assemble({...ref, ...UNKNOWN, chart}, deploying(''), [], descent, context)

  const {source, follows, runningVersion} = tree.judgement
  const about = {...ref, chart: tree.judgement.chart, source, follows, runningVersion}
  const entry = assemble(about, tree.judgement, tree.rows, descent, context)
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
  return {...entry, report: withCause(entry.report, match.object, tree, context)}
}

/** An entry for a workload that the user named, which holds that workload. */
export function judgeNamed(ref: ObjectRef, context: EntryContext): Entry {
  const kind = ALL_KINDS.find(({resource}) => resource.kind === ref.kind)
  const descent = new Descent()
  const rows = descent.read(() => {
    const object = kind && context.view.get<KubeObject>(kind.resource, ref.namespace, ref.name)
    if (!object)
      return [rowOf(ref, progressing('does not exist', 'Check the kind, namespace and name in `workloads`.'))]
    return withReplacements([{kind, object}], context).flatMap(member => judgeMember(member, 'all', context, descent))
  })
  return assemble({...ref, ...UNKNOWN}, DEPLOYED, rows ?? [], descent, context)
}

type About = Pick<DeployerReport, keyof ObjectRef | keyof typeof UNKNOWN>

function assemble(about: About, own: Standing, rows: readonly Row[], {blocked}: Descent, context: EntryContext): Entry {
  const pending = rows.filter(({report}) => !report.ready)
  const {state, message, nextStep = ''} = combine(about, own, pending, blocked, context)
  const stage = state === 'rolled_out' ? 'done' : own.state === 'rolled_out' ? 'starting' : (own.stage ?? 'deploying')
  const onlyPauses = pending.length > 0 && pending.every(({report}) => report.state === 'paused')
  return {
    report: {...about, state, message, nextStep, stage, problems: [], workloads: rows.map(({report}) => report)},
    awaitsPerson: state === 'progressing' && own.state === 'rolled_out' && blocked.length === 0 && onlyPauses,
    blocked
  }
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

  const obstacle = blocked.find(({why}) => why !== 'loading') ?? blocked[0]
  if (obstacle) return deploying([own.message, obstacle.message].filter(Boolean).join('; '))
  const [first] = [...pending.filter(({findings}) => findings.length > 0), ...pending]
  if (own.state === 'rolled_out') return first ? through(first, 'progressing') : own
  return !first && own.messageOnceHealthy ? {...own, message: own.messageOnceHealthy} : own
}

/** Adds why Helm is waiting or has failed. The cause is kept, since a rollback removes the pods that showed it. */
function withCause(report: DeployerReport, deployer: KubeObject, tree: Tree, {view}: Context): DeployerReport {
  const {judgement, rows, hooks} = tree
  if (judgement.state !== 'progressing' && judgement.state !== 'failed') return report
  const fact = `cause of ${deployer.metadata.uid ?? ''} at ${deployer.metadata.generation ?? 0}`
  const shown = rows.flatMap(({findings}) => findings)
  const present = [...shown, ...hooks]
  if (present.length > 0) view.remember(fact, present)

  const hasFailed = judgement.state === 'failed' || judgement.attemptFailed
  const causes = present.length === 0 && hasFailed ? ((view.recall(fact) as Finding[] | undefined) ?? []) : present
  const [worst] = causes
  if (!worst) return report
  const summary = summarise(worst)
  const isShown = (finding: Finding): boolean =>
    shown.some(({sameAs, pod}) => sameAs === finding.sameAs && pod === finding.pod)
  return {
    ...report,
    message: report.message.includes(summary) ? report.message : `${report.message}; ${summary}`,
    nextStep: worst.nextStep || report.nextStep,
    problems: groupFindings(causes === present ? hooks.filter(hook => !isShown(hook)) : causes)
  }
}
