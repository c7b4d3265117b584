import type {Resource} from '../../model/kubernetes.js'
import {ClusterError, type ListOptions} from '../cluster.js'

/** `collectionPath('apps/v1', 'deployments', 'web')` is `/apis/apps/v1/namespaces/web/deployments`. */
function collectionPath(apiVersion: string, plural: string, namespace: string | undefined): string {
  const root = apiVersion.includes('/') ? '/apis' : '/api'
  return `${root}/${apiVersion}${namespace ? `/namespaces/${segment(namespace)}` : ''}/${plural}`
}

export function objectPath(apiVersion: string, plural: string, namespace: string, name: string): string {
  return `${collectionPath(apiVersion, plural, namespace)}/${segment(name)}`
}

export function selectionPath(selection: ListOptions, apiVersion: string, query: Record<string, string>): string {
  const {resource, namespace, name, labelSelector} = selection
  return withQuery(collectionPath(apiVersion, resource.plural, namespace), {
    labelSelector: labelSelector ?? '',
    fieldSelector: fieldSelector(resource, name),
    ...query
  })
}

/** Empty values are left out. */
export function withQuery(path: string, query: Record<string, string>): string {
  return `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value !== '')).toString()}`
}

function fieldSelector(resource: Resource, name: string | undefined): string {
  const byName = name === undefined ? '' : `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`
  return [resource.fieldSelector, byName].filter(Boolean).join(',')
}

/** Names come from users and from other objects' fields, so none may lead to another path. */
export function segment(name: string): string {
  if (/^\.{0,2}$|\//.test(name)) throw new ClusterError('refused', `"${name}" is not a valid name in Kubernetes`)
  return encodeURIComponent(name)
}
