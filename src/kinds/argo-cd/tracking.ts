import {namespaceOf, refOf} from '../../judge/api/index.js'
import type {KubeObject, ObjectName} from '../../model/kubernetes.js'
import type {Application} from './resource.js'

const TRACKING_ID = 'argocd.argoproj.io/tracking-id'
// The default label, app.kubernetes.io/instance, is on every Helm release too, and so says nothing.
const INSTANCE_LABEL = 'argocd.argoproj.io/instance'
const USUAL_NAMESPACE = 'argocd'

/** The Application that Argo CD has marked the object with. `home` is where Argo CD itself runs. */
export function trackedBy(
  object: KubeObject,
  home = homeOf(object)
): Pick<ObjectName, 'namespace' | 'name'> | undefined {
  const {annotations, labels} = object.metadata
  const {group, kind, name} = refOf(object)
  const [instance = labels?.[INSTANCE_LABEL], type, key] = annotations?.[TRACKING_ID]?.split(':') ?? []
  // An operator may copy its own object's annotations to what it makes.
  const isCopied = type !== undefined && (type !== `${group}/${kind}` || !key?.endsWith(`/${name}`))
  if (!instance || isCopied) return undefined
  const [first = '', second] = instance.split('_')
  return second ? {namespace: first, name: second} : {namespace: home, name: first}
}

export function homeOf(object: KubeObject): string {
  if (object.kind !== 'Application') return USUAL_NAMESPACE
  return (object as Application).status?.controllerNamespace ?? namespaceOf(object)
}
