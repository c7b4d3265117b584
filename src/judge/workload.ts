import type {WorkloadReport} from '../model/document.js'
import type {KubeObject} from '../model/kubernetes.js'
import type {ObjectRef} from '../model/request.js'
import {describe} from '../model/words.js'
import type {Context} from './context.js'
import {groupFindings, summarise, type Finding} from './diagnosis/finding.js'
import {diagnose} from './diagnosis/workload.js'
import {refOf} from './objects.js'
import {requireNewPods, watchRestarts} from './stability.js'
import {progressing, type WorkloadJudgement, type WorkloadKind} from './workloads/kind.js'

/** A workload's report, and the findings behind its problems, worst first. */
export interface Row {
  report: WorkloadReport
  findings: Finding[]
  /** On a nested deployer whose last attempt failed. */
  attemptFailed?: boolean
}

/** How much of a workload's trouble is the awaited version's. */
export type Blame =
  /** The workload has that version's spec. */
  | 'all'
  /** It may still have another's: only pods created since then count. */
  | {podsSince: number}
  | 'none'

export function rowOf(ref: ObjectRef, judgement: WorkloadJudgement, findings: Finding[] = []): Row {
  const {state, message, note = '', nextStep = '', ...detail} = judgement
  const ready = state === 'rolled_out'
  return {
    report: {...ref, ready, message, state, note, nextStep, parent: '', problems: groupFindings(findings), ...detail},
    findings
  }
}

/** Takes back a failure or pause that may be another version's. */
export function limitedTo(blame: Blame, judgement: WorkloadJudgement): WorkloadJudgement {
  return blame === 'all' || judgement.state === 'rolled_out' ? judgement : {...judgement, state: 'progressing'}
}

/** A kind's own judgement, with what its pods add to it. Throws Unavailable. */
export function judgeWorkload(kind: WorkloadKind, object: KubeObject, blame: Blame, context: Context): Row {
  const ref = refOf(kind.resource, object)
  if (object.metadata.deletionTimestamp) return rowOf(ref, progressing('is being deleted'))

  const own = limitedTo(blame, kind.judge(object, context))
  const {wanted = 1, ready = 0} = own.replicas ?? {}
  const examine = (): Finding[] =>
    blame === 'none' ? [] : diagnose({kind, object, wanted, since: blame === 'all' ? 0 : blame.podsSince}, context)

  if (own.state === 'rolled_out') {
    if (context.goal.stableForMs > 0 && !kind.transient) watchRestarts(kind, object, context)
    if (!own.replicas || ready >= wanted) return rowOf(ref, own)
    // It has landed but is short of pods. Scaling is no reason to wait; broken pods are.
    requireNewPods(kind, object, `it is unknown why ${describe(ref)} is short of pods`, context)
    const broken = examine().filter(({severity}) => severity !== 'slow')
    if (broken.length === 0) return rowOf(ref, own)
    return explained(ref, {...own, ...progressing(own.note ?? ''), note: ''}, broken, context)
  }
  return explained(ref, own, examine(), context)
}

function explained(ref: ObjectRef, own: WorkloadJudgement, findings: Finding[], {goal}: Context): Row {
  const [worst] = findings
  if (!worst) return rowOf(ref, own)
  const givesUp = worst.severity === 'hopeless' || (worst.severity === 'persistent' && goal.failFast)
  // A canary that waits for a person is not just waiting while its pods are broken.
  const state = own.state === 'paused' && worst.severity !== 'slow' ? 'progressing' : own.state
  return rowOf(
    ref,
    {
      ...own,
      state: givesUp ? 'failed' : state,
      message: [own.message, summarise(worst)].filter(Boolean).join(': '),
      nextStep: state === 'progressing' ? worst.nextStep || own.nextStep : own.nextStep || worst.nextStep
    },
    findings
  )
}
