import type {KubeObject} from '../../model/kubernetes.js'
import type {Context} from '../context.js'
import type {DeployerJudgement} from '../deployers/kind.js'
import {summarise, worstFirst, type Finding} from './finding.js'
import {hookFindings, HOOK_FAILED} from './hooks.js'

export interface Explained {
  judgement: DeployerJudgement
  /** What no present workload shows: a failed hook, or pods that a rollback has since removed. */
  causes: Finding[]
}

/** Adds why a deployer is waiting or has failed. `shown` is what its workloads say now. */
export function explainDeployer(
  {metadata}: KubeObject,
  judgement: DeployerJudgement,
  shown: readonly Finding[],
  context: Context
): Explained {
  const {state, message, attemptFailed = false, contents} = judgement
  if (state === 'rolled_out') return {judgement, causes: []}
  const hasFailed = state === 'failed' || attemptFailed
  const hooks = hasFailed || contents.holds === 'applying' ? hookFindings(contents, message, context) : []
  const present = worstFirst([...shown, ...hooks])

  // A rollback removes the pods that showed the cause, and a Job that gives up may remove its own.
  const fact = `cause of ${metadata.uid ?? ''} at ${metadata.generation ?? 0}`
  const kept = (context.view.recall(fact) as Finding[] | undefined) ?? []
  const isOver = hasFailed || [...kept, ...hooks].some(isFailedHook)
  const all = isOver ? joinCauses(kept, present) : present
  const [worst] = all
  if (!worst) return {judgement, causes: []}
  context.view.remember(fact, all)

  const isShown = new Set(shown.map(({sameAs}) => sameAs))
  const advice = present.includes(worst) ? worst.nextStep : (worst.nextStepOnceGone ?? worst.nextStep)
  return {
    judgement: {...judgement, message: `${message}; ${summarise(worst)}`, nextStep: advice || judgement.nextStep},
    causes: all.filter(({sameAs}) => !isShown.has(sameAs))
  }
}

function isFailedHook({reason}: Finding): boolean {
  return reason === HOOK_FAILED
}

/** The pods that a rollback brings back are slow to start like any others. That is not why the attempt failed. */
function joinCauses(kept: readonly Finding[], present: readonly Finding[]): Finding[] {
  const places = new Map(kept.map(({sameAs}, place) => [sameAs, place]))
  const causes = present.filter(({sameAs, severity}) => kept.length === 0 || places.has(sameAs) || severity !== 'slow')
  const stillThere = new Set(causes.map(({sameAs}) => sameAs))
  const joined = [...kept.filter(({sameAs}) => !stillThere.has(sameAs)), ...causes]
  // As they became known, so that the message does not change as pods go; but a hook's pod says more than the hook.
  const place = (cause: Finding): number =>
    isFailedHook(cause) ? kept.length + 1 : (places.get(cause.sameAs) ?? kept.length)
  return worstFirst(joined.sort((a, b) => place(a) - place(b)))
}
