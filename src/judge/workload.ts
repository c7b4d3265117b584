import type {WorkloadReport} from '../model/document.js'
import type {KubeObject} from '../model/kubernetes.js'
import type {ObjectRef} from '../model/request.js'
import {describe} from '../model/words.js'
import {inPhase, limitedTo, predates, type Blame} from './blame.js'
import type {Context} from './context.js'
import {groupFindings, summarise, type Finding} from './diagnosis/finding.js'
import {diagnose} from './diagnosis/workload.js'
import {refOf} from './objects.js'
import {isRecovering, noteCrashes, requireNewPods, watchRestarts} from './stability.js'
import type {View} from './view.js'
import {progressing, type WorkloadJudgement, type WorkloadKind} from './workloads/kind.js'

// A release may mend a workload without touching it, say by adding its Secret. The kubelet backs off for up to 5m.
const INHERITED_FAILURE_GRACE_MS = 330_000

/** A workload's report, and the findings behind its problems, worst first. */
export interface Row {
  report: WorkloadReport
  findings: Finding[]
  /** On a nested deployer whose last attempt failed. */
  attemptFailed?: boolean
}

export function rowOf(ref: ObjectRef, judgement: WorkloadJudgement, findings: Finding[] = []): Row {
  const {state, message, note = '', nextStep = '', replicas, progressive, canary, experiment} = judgement
  const detail = {replicas, progressive, canary, experiment}
  const ready = state === 'rolled_out'
  return {
    report: {...ref, ready, message, state, note, nextStep, parent: '', problems: groupFindings(findings), ...detail},
    findings
  }
}

/** A kind's own judgement, with what its pods add to it. Throws Unavailable. */
export function judgeWorkload(kind: WorkloadKind, object: KubeObject, blame: Blame, context: Context): Row {
  const ref = refOf(kind.resource, object)
  // Clearing away a finished Job does not undo its outcome.
  if (object.metadata.deletionTimestamp && !kind.transient) return rowOf(ref, progressing('is being deleted'))

  const claimed = kind.judge(object, {...context, view: inPhase(blame, context.view)})
  const own = limitedTo(blame, unlessInherited(claimed, object, blame, context.view))
  const {wanted = 1, ready = wanted} = own.replicas ?? {}
  const examine = (): Finding[] => {
    const findings = diagnose({kind, object, wanted, blame}, context)
    if (!kind.transient) noteCrashes(object, findings, context.view)
    return findings
  }
  if (own.state !== 'rolled_out') return explained(ref, own, examine(), context)
  if (kind.transient) return rowOf(ref, own)

  if (ready < wanted) {
    // It has landed but is short of pods. Scaling is no reason to wait; broken pods are.
    const pods = requireNewPods(kind, object, `it is unknown why ${describe(ref)} is short of pods`, context)
    const broken = pods.length > 0 ? examine().filter(({severity}) => severity !== 'slow') : []
    if (broken.length > 0) return explained(ref, {...own, ...progressing(own.note ?? ''), note: ''}, broken, context)
  }
  if (context.goal.stableForMs > 0) {
    watchRestarts(kind, object, context)
  } else if (isRecovering(object, context.view)) {
    return rowOf(ref, {...own, ...progressing('is ready again after a crash; making sure that it stays up'), note: ''})
  }
  return rowOf(ref, own)
}

function unlessInherited(own: WorkloadJudgement, {metadata}: KubeObject, blame: Blame, view: View): WorkloadJudgement {
  if (own.state !== 'failed' || !predates(own.failedAt, blame)) return own
  const fact = `inherited failure of ${metadata.uid ?? ''} at ${blame.releasedAt ?? 0}`
  if (view.heldFor(fact, INHERITED_FAILURE_GRACE_MS, blame.releasedAt)) return own
  return {...own, state: 'progressing', message: `${own.message}, since before this release`}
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
