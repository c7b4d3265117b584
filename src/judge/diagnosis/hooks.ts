import {describe} from '../../model/words.js'
import {isHook} from '../blame.js'
import {namespaceOf, optional, type Context} from '../context.js'
import type {Contents} from '../deployers/kind.js'
import {refOf, timeOf} from '../objects.js'
import type {Index} from '../view.js'
import {job, type Job} from '../workloads/job.js'
import type {Finding} from './finding.js'
import {diagnose} from './workload.js'

export const HOOK_FAILED = 'HookFailed'

const hookJobs: Index<Job> = {keysOf: object => (isHook(object) ? [namespaceOf(object)] : [])}

/**
 * What is wrong with the hook Jobs of the present attempt. Helm does not mark hooks as a release's, so they are known
 * by their chart's label or by being named in the failure. That is good enough to explain, never to decide.
 */
export function hookFindings({release, marks}: Contents, failure: string, context: Context): Finding[] {
  if (!release) return []
  const named = new Set(failure.split(/[\s"/:,]+/))
  const isOurs = (object: Job): boolean => {
    const {name, labels = {}, creationTimestamp} = object.metadata
    if (named.has(name)) return true
    const marked = marks?.label !== undefined && labels[marks.label.key] === marks.label.value && marks.owns(object)
    const recent = (timeOf(creationTimestamp) ?? 0) >= (release.startedAt ?? Infinity)
    return recent && (marked || labels['app.kubernetes.io/instance'] === release.name)
  }
  const query = {resource: job.resource, namespace: release.namespace, filed: {index: hookJobs, key: release.namespace}}
  const hooks = optional(context, 'failed hooks cannot be explained', () => context.view.list(query, isOurs))
  return (hooks ?? []).flatMap(object => explainHook(object, context))
}

function explainHook(object: Job, context: Context): Finding[] {
  const {state, message} = job.judge(object, context)
  if (state === 'rolled_out') return []
  const hook = `hook ${describe(refOf(job.resource, object))}`
  const ofPods = diagnose({kind: job, object, wanted: 1, blame: {spec: 'other'}}, context).map(finding => ({
    ...finding,
    message: `${hook}: ${finding.message}`
  }))
  if (state !== 'failed') return ofPods
  const own = {sameAs: hook, reason: HOOK_FAILED, brief: `${hook} failed`, message: `${hook} failed: ${message}`}
  return [...ofPods, {...own, container: '', pod: '', severity: 'broken', nextStep: ''}]
}
