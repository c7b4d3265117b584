import type {KubeObject} from '../../model/kubernetes.js'
import {helmHookOf, isTransient, nameOf, namespaceOf, optional, timeOf} from '../api/index.js'
import type {Context, DeployerJudgement, Index, Subject, WorkloadKind} from '../api/index.js'
import type {Finding} from './finding.js'
import {diagnose} from './workload.js'

export const HOOK_FAILED = 'HookFailed'
const UNEXPLAINED = 'failed hooks cannot be explained'

const hooksByNamespace: Index = {keysOf: object => (helmHookOf(object) === undefined ? [] : [namespaceOf(object)])}

/**
 * What is wrong with the hook Jobs of the present attempt. Helm does not mark hooks as a release's, so they are known
 * by their chart's label or by being named in the failure. That is good enough to explain, never to decide.
 */
export function hookFindings({release, managed: {selector}, message}: DeployerJudgement, context: Context): Finding[] {
  const {helm, since = Infinity} = release
  if (!helm) return []
  const named = new Set(message.split(/[\s"/:,]+/))
  const isOurs = (object: KubeObject): boolean => {
    const {name, labels = {}, creationTimestamp} = object.metadata
    if (named.has(name)) return true
    const label = selector?.label
    const selected = label !== undefined && labels[label.key] === label.value && selector?.owns(object)
    return (timeOf(creationTimestamp) ?? 0) >= since && (selected || labels['app.kubernetes.io/instance'] === helm.name)
  }
  const {namespace} = helm
  return context.kinds.workloads.filter(isTransient).flatMap(kind => {
    const query = {resource: kind.resource, namespace, byIndex: {index: hooksByNamespace, key: namespace}}
    const hooks = optional(context, UNEXPLAINED, () => context.view.list(query, isOurs)) ?? []
    return hooks.flatMap(
      object => optional(context, UNEXPLAINED, () => explainHook({kind, object}, context), object) ?? []
    )
  })
}

function explainHook({kind, object}: Subject<WorkloadKind>, context: Context): Finding[] {
  const {state, message} = kind.judge(object, context)
  if (state === 'rolled_out') return []
  const hook = `hook ${nameOf(object)}`
  const ofPods = diagnose({kind, object}, 1, () => true, context).map((finding): Finding => ({
    ...finding,
    message: `${hook}: ${finding.message}`,
    ifItLasts: finding.ifItLasts && {...finding.ifItLasts, message: `${hook}: ${finding.ifItLasts.message}`},
    severity: finding.severity === 'slow' ? 'slow' : 'broken'
  }))
  if (state !== 'failed') return ofPods
  const own = {sameAs: hook, reason: HOOK_FAILED, brief: `${hook} failed`, message: `${hook} failed: ${message}`}
  return [...ofPods, {...own, container: '', pod: '', severity: 'broken', nextStep: ''}]
}
