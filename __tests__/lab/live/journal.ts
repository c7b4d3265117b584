// Every change that the cluster's watches tell of, by namespace.
import {apiVersionOf, type ServedKind} from '../kinds.js'
import {apiRoot, type Manifest} from '../manifest.js'
import type {RestClient} from '../rest-client.js'

export interface Entry {
  /** When it reached us; see `inOrder`. */
  at: number
  /** With one etcd, resource versions order the writes of all kinds. */
  version: number
  object: Manifest
  removed: boolean
}

export class Journal {
  private readonly entries = new Map<string, Entry[]>()
  private broken: Error | undefined

  constructor(private readonly api: RestClient) {}

  async follow(kinds: readonly ServedKind[]): Promise<this> {
    for (const kind of kinds) {
      const path = `${apiRoot(apiVersionOf(kind))}/${kind.plural}`
      const {metadata} = await this.api.request('GET', `${path}?limit=1`)
      const hear = (type: string, object: Manifest) => {
        const {namespace = '', resourceVersion} = object.metadata
        this.of(namespace).push({at: Date.now(), version: Number(resourceVersion), object, removed: type === 'DELETED'})
      }
      this.api.watch(path, metadata.resourceVersion, hear).catch(error => (this.broken = error))
    }
    return this
  }

  /** In the order of arrival. The list grows. */
  of(namespace: string): Entry[] {
    if (!this.entries.has(namespace)) this.entries.set(namespace, [])
    return this.entries.get(namespace)!
  }

  /** The version of the cluster's newest write. */
  async newestVersion(): Promise<number> {
    if (this.broken) throw new Error(`The journal has a gap: ${this.broken.message}`)
    return Number((await this.api.request('GET', '/api/v1/namespaces?limit=1')).metadata.resourceVersion)
  }

  /** In the order of writing. Watches overtake each other, so an entry's time is put back to that of any later write. */
  inOrder(namespace: string): Entry[] {
    const sorted = this.of(namespace).toSorted((a, b) => a.version - b.version)
    for (let index = sorted.length - 2; index >= 0; index--) {
      sorted[index].at = Math.min(sorted[index].at, sorted[index + 1].at)
    }
    return sorted
  }
}
