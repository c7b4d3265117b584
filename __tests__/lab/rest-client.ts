import {once} from 'node:events'
import {Agent, get, request} from 'node:https'
import {createInterface} from 'node:readline'
import {text} from 'node:stream/consumers'
import {apiRoot, type Manifest} from './manifest.js'

export class RestError extends Error {
  constructor(
    readonly status: number,
    message: string
  ) {
    super(message)
  }
}

type Reference = Pick<Manifest, 'apiVersion' | 'kind' | 'metadata'>

const MERGE_PATCH = 'application/merge-patch+json'
const JSON_PATCH = 'application/json-patch+json'
// A field that the schema does not know would otherwise be dropped in silence.
const STRICT = '?fieldValidation=Strict'

/** The lab's own way to an API server. It shares no code with the client under test. */
export class RestClient {
  private readonly agent: Agent
  private readonly resources = new Map<string, {name: string; namespaced: boolean; hasStatus: boolean}>()

  constructor(
    private readonly url: string,
    private readonly ca: string,
    private readonly token: string
  ) {
    this.agent = new Agent({ca, keepAlive: true, maxSockets: 16})
  }

  /** Resolves with the parsed reply, and rejects with a RestError unless the status is 2xx. */
  async request(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<any> {
    const type = method === 'PATCH' ? MERGE_PATCH : 'application/json'
    const payload = typeof body === 'string' ? body : (JSON.stringify(body) ?? '')
    const options = {
      method,
      agent: this.agent,
      headers: {
        authorization: `Bearer ${this.token}`,
        'content-type': type,
        'content-length': Buffer.byteLength(payload),
        ...headers
      }
    }
    return new Promise((resolve, reject) => {
      request(this.url + path, options, response => {
        text(response)
          .then(reply => {
            const parsed = response.headers['content-type']?.includes('json') ? JSON.parse(reply) : reply
            const status = response.statusCode ?? 0
            if (status >= 300) throw new RestError(status, `${method} ${path}: ${status} ${parsed.message ?? reply}`)
            return parsed
          })
          .then(resolve, reject)
      })
        .on('error', reject)
        .end(payload)
    })
  }

  async list(apiVersion: string, kind: string, namespace?: string, labelSelector = ''): Promise<Manifest[]> {
    const path = await this.collection(apiVersion, kind, namespace)
    const {items} = await this.request('GET', `${path}?${new URLSearchParams({labelSelector})}`)
    return items.map((item: Manifest) => ({...item, apiVersion, kind}))
  }

  /** Tells of each change after that version, for a day. It rejects when the watch ends, however that comes about. */
  async watch(path: string, resourceVersion: string, hear: (type: string, object: Manifest) => void): Promise<never> {
    const query = new URLSearchParams({watch: 'true', resourceVersion, timeoutSeconds: '86400'})
    const options = {ca: this.ca, agent: false, headers: {authorization: `Bearer ${this.token}`}}
    const [response] = await once(get(`${this.url}${path}?${query}`, options), 'response')
    for await (const line of createInterface({input: response})) {
      const {type, object} = JSON.parse(line)
      if (!['ADDED', 'MODIFIED', 'DELETED'].includes(type)) throw new Error(`The watch of ${path} said ${line}`)
      hear(type, object)
    }
    throw new Error(`The watch of ${path} ended`)
  }

  /** Undefined when there is no such object. */
  async get(object: Reference): Promise<Manifest | undefined> {
    try {
      return await this.request('GET', await this.pathOf(object))
    } catch (error) {
      if (error instanceof RestError && error.status === 404) return undefined
      throw error
    }
  }

  /** As ever in Kubernetes, this ignores the object's status. */
  async create(object: Manifest): Promise<Manifest> {
    const path = await this.collection(object.apiVersion, object.kind, object.metadata.namespace)
    return this.request('POST', path + STRICT, object)
  }

  /** Creates the object, or replaces it, and then writes its status if it has one. */
  async put({status, ...object}: Manifest): Promise<Manifest> {
    const present = await this.get(object)
    const apart = await this.keepsStatusApart(object)
    const metadata = {
      ...object.metadata,
      uid: present?.metadata.uid,
      resourceVersion: present?.metadata.resourceVersion
    }
    const body = {...object, metadata, status: apart ? undefined : status}
    const stored = present
      ? await this.request('PUT', (await this.pathOf(object)) + STRICT, body)
      : await this.create(body)
    return status && apart ? this.putStatus({...stored, status}) : stored
  }

  /** Replaces the whole status, and nothing else. */
  async putStatus(object: Manifest): Promise<Manifest> {
    const patch = [{op: 'add', path: '/status', value: object.status}]
    const path = (await this.pathOf(object)) + ((await this.keepsStatusApart(object)) ? '/status' : '')
    return this.request('PATCH', path + STRICT, patch, {'content-type': JSON_PATCH})
  }

  async patch(object: Reference, patch: object): Promise<Manifest> {
    return this.request('PATCH', (await this.pathOf(object)) + STRICT, patch)
  }

  async patchStatus(object: Reference, status: object): Promise<Manifest> {
    return this.request('PATCH', `${await this.pathOf(object)}/status${STRICT}`, {status})
  }

  async delete(object: Reference): Promise<void> {
    await this.request('DELETE', await this.pathOf(object), {gracePeriodSeconds: 0, propagationPolicy: 'Background'})
  }

  close(): void {
    this.agent.destroy()
  }

  /** An Argo CD Application has no status subresource. */
  private async keepsStatusApart({apiVersion, kind}: Reference): Promise<boolean> {
    await this.collection(apiVersion, kind)
    return this.resources.get(`${apiVersion} ${kind}`)!.hasStatus
  }

  private async pathOf({apiVersion, kind, metadata}: Reference): Promise<string> {
    return `${await this.collection(apiVersion, kind, metadata.namespace)}/${metadata.name}`
  }

  private async collection(apiVersion: string, kind: string, namespace?: string): Promise<string> {
    const key = `${apiVersion} ${kind}`
    if (!this.resources.has(key)) {
      const {resources} = await this.request('GET', apiRoot(apiVersion))
      for (const each of resources.filter(({name}: {name: string}) => !name.includes('/'))) {
        const hasStatus = resources.some(({name}: {name: string}) => name === `${each.name}/status`)
        this.resources.set(`${apiVersion} ${each.kind}`, {...each, hasStatus})
      }
    }
    const resource = this.resources.get(key)
    if (!resource) throw new RestError(404, `${apiVersion} does not serve ${kind}`)
    return `${apiRoot(apiVersion)}${resource.namespaced && namespace ? `/namespaces/${namespace}` : ''}/${resource.name}`
  }
}
