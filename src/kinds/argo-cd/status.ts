import {causeOf} from '../../judge/api/index.js'
import {keyOf, type ObjectRef} from '../../model/kubernetes.js'
import {revisionsOf, sameSources, type Application, type ManagedResource} from './resource.js'

/** Whether the last comparison was of the present spec. There is no `observedGeneration` to say so. */
export function comparedPresentSpec({spec, status}: Application): boolean {
  const compared = status?.sync?.comparedTo
  const [asked, seen] = [spec.destination ?? {}, compared?.destination ?? {}]
  const sameCluster = asked.server ? asked.server === seen.server : asked.name === seen.name
  return sameSources(spec, compared) && sameCluster && (asked.namespace ?? '') === (seen.namespace ?? '')
}

/** Until its next sync, Argo CD compares the cluster with those files, and no longer with its sources. */
export function hasLocalManifests({status}: Application): boolean {
  return Boolean(status?.operationState?.operation?.sync?.manifests?.length)
}

/** What the present sources were resolved to. Empty when that failed, as the status may then repeat what was asked. */
export function comparedRevisions(application: Application): string[] {
  const sync = application.status?.sync
  const succeeded = sync?.status === 'Synced' || sync?.status === 'OutOfSync'
  return succeeded && comparedPresentSpec(application) ? revisionsOf(sync) : []
}

/** The revisions of the last full sync, if it was of the present sources. */
export function syncedRevisions({spec, status}: Application): string[] {
  const last = status?.history?.at(-1)
  return sameSources(spec, last) ? revisionsOf(last) : []
}

export function errorsOf({status}: Application): string {
  // SyncError only repeats the last operation's failure, which may be another revision's.
  return (status?.conditions ?? [])
    .filter(({type = ''}) => type.endsWith('Error') && type !== 'SyncError')
    .map(({type, message}) => causeOf({reason: type, message}))
    .join('; ')
}

export function refOfResource({group = '', kind = '', namespace = '', name = ''}: ManagedResource): ObjectRef {
  return {group, kind, namespace, name}
}

/**
 * Hooks are gone or stale between syncs, and what awaits pruning belongs to an earlier version. What Argo CD never
 * applies, as under `hook: Skip`, is listed without a status.
 */
export function resourcesOf({status}: Application): ManagedResource[] {
  return (status?.resources ?? []).filter(({status, hook, requiresPruning}) => status && !hook && !requiresPruning)
}

export function inventoryOf(application: Application): ObjectRef[] {
  return resourcesOf(application).map(refOfResource)
}

export function leftoversOf({status}: Application): ManagedResource[] {
  return (status?.resources ?? []).filter(({status, requiresPruning}) => status === 'OutOfSync' && requiresPruning)
}

export function driftOf(application: Application): ManagedResource[] {
  return resourcesOf(application).filter(({status}) => status !== 'Synced')
}

/** Whether the last comparison found every object as it is rendered, whatever else is left to prune. */
export function isAllApplied(application: Application): boolean {
  const hasOnlyLeftovers = leftoversOf(application).length > 0 && driftOf(application).length === 0
  return application.status?.sync?.status === 'Synced' || hasOnlyLeftovers
}

export function syncsByItself({spec}: Application): boolean {
  const automated = spec.syncPolicy?.automated
  return Boolean(automated) && automated?.enabled !== false
}

/** As a report quotes it. */
export function command(verb: 'sync' | 'get' | 'diff', application: Application): string {
  return `\`argocd app ${verb} ${keyOf(application)}\``
}
