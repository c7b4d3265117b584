import {describe} from '../../model/words.js'
import {optional, type Context} from '../context.js'
import type {Contents} from '../deployers/kind.js'
import {refOf, timeOf} from '../objects.js'
import {job, type Job} from '../workloads/job.js'
import type {Finding} from './finding.js'
import {diagnose} from './workload.js'

/**
 * What is wrong with the hook Jobs of the present attempt. Helm does not mark hooks as a release's, so they are known
 * by their chart's label or by being named in the failure. That is good enough to explain, never to decide.
 */
export function hookFindings({release, marks}: Contents, failure: string, context: Context): Finding[] {
  if (!release) return []
  const isOurs = (object: Job): boolean => {
    const {name, labels = {}, annotations = {}, creationTimestamp} = object.metadata
    if (annotations['helm.sh/hook'] === undefined) return false
    if (failure.split(/[\s"/:,]+/).includes(name)) return true
    const marked = marks !== undefined && labels[marks.label.key] === marks.label.value && marks.owns(object)
    const recent = (timeOf(creationTimestamp) ?? 0) >= (release.startedAt ?? Infinity)
    return recent && (marked || labels['app.kubernetes.io/instance'] === release.name)
  }
  const hooks = optional(context, 'failed hooks cannot be explained', () =>
    context.view.list({resource: job.resource, namespace: release.namespace}, isOurs)
  )
  return (hooks ?? []).flatMap(object => {
    const {state, message} = job.judge(object, context)
    if (state === 'rolled_out') return []
    const hook = `hook ${describe(refOf(job.resource, object))}`
    const ofPods = diagnose({kind: job, object, wanted: 1, since: 0}, context).map(finding => ({
      ...finding,
      message: `${hook}: ${finding.message}`
    }))
    const own = {sameAs: hook, reason: 'HookFailed', brief: `${hook} failed`, message: `${hook} failed: ${message}`}
    const failed: Finding[] = [{...own, container: '', pod: '', severity: 'broken', nextStep: ''}]
    return state === 'failed' ? [...ofPods, ...failed] : ofPods
  })
}
