import {namespaceOf, type Context} from '../../judge/api/index.js'
import {applications, type Application} from './resource.js'

export const SKIP_RECONCILE = 'argocd.argoproj.io/skip-reconcile'
export const REFRESH_STEP = 'Argo CD looks every few minutes; set `reconcile: true` to have it look now.'

export function isFrozen({metadata}: Application): boolean {
  return /^(?:true|t|1)$/i.test(metadata.annotations?.[SKIP_RECONCILE] ?? '')
}

export function requestRefresh(application: Application, {remarks}: Context): void {
  if (isFrozen(application)) return
  const target = {resource: applications, namespace: namespaceOf(application), name: application.metadata.name}
  remarks.reconcileRequests.push({...target, annotation: 'argocd.argoproj.io/refresh', value: 'normal'})
}
