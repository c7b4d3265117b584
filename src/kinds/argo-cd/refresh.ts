import {namespaceOf, type Context, type ReconcileRequest} from '../../judge/api/index.js'
import {applications, sourcesOf, type Application} from './resource.js'
import {isShortVersion} from './sources.js'

export const SKIP_RECONCILE = 'argocd.argoproj.io/skip-reconcile'
export const REFRESH_STEP = 'Argo CD looks every few minutes; set `reconcile: true` to have it look now.'

/** `hydrate` is to the source hydrator what `refresh` is to a comparison. */
export type Look = 'refresh' | 'hydrate'

export function isFrozen({metadata}: Application): boolean {
  return /^(?:true|t|1)$/i.test(metadata.annotations?.[SKIP_RECONCILE] ?? '')
}

export function refreshOf(application: Application, look: Look = 'refresh'): ReconcileRequest[] {
  if (isFrozen(application)) return []
  const target = {resource: applications, namespace: namespaceOf(application), name: application.metadata.name}
  // Manifests are cached by revision, and a short version stays the same one when a new chart comes.
  const value = sourcesOf(application.spec).some(isShortVersion) ? 'hard' : 'normal'
  return [{...target, annotation: `argocd.argoproj.io/${look}`, value}]
}

export function requestRefresh(application: Application, {remarks}: Context, look?: Look): void {
  remarks.reconcileRequests.push(...refreshOf(application, look))
}
