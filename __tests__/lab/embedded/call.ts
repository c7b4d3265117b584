import type {ApiRequest} from './replies.js'

/** A request in the terms that RBAC judges it by. */
export interface Call {
  /** `get`, `list`, `watch`, `patch` and so on. */
  verb: string
  group: string
  version: string
  /** Empty for discovery and other paths that name no resource. */
  plural: string
  /** As rules name it: `pods`, `pods/log`, `deployments.apps`. */
  resource: string
  subresource: string
  /** Empty across all namespaces. */
  namespace: string
  /** From the path only, not from a field selector. */
  name: string
  path: string
  query: URLSearchParams
}

const RESOURCE_PATH =
  /^\/(?:api|apis\/([^/]+))\/([^/]+)(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/
const VERBS: Record<string, string> = {POST: 'create', PUT: 'update'}

export function parseCall({method, url}: ApiRequest): Call {
  const {pathname: path, searchParams: query} = new URL(url, 'https://localhost')
  const parts = (RESOURCE_PATH.exec(path) ?? []).slice(1).map(part => decodeURIComponent(part ?? ''))
  const [group = '', version = '', namespace = '', plural = '', name = '', subresource = ''] = parts
  const isWatch = ['true', '1'].includes(query.get('watch') ?? '')
  const read = name || !plural ? 'get' : isWatch ? 'watch' : 'list'
  const verb = method === 'GET' ? read : (VERBS[method] ?? method.toLowerCase())
  const resource = [[plural, group].filter(Boolean).join('.'), subresource].filter(Boolean).join('/')
  return {verb, group, version, plural, resource, subresource, namespace, name, path, query}
}
