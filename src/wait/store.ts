import {Cache} from './cache.js'
import {planScopes} from './plan.js'
import {kindKey, type Read} from './scope.js'

/** Caches by kind. It knows which reads they answer, not how they are filled. */
export class Store {
  private readonly byKind = new Map<string, Cache[]>()

  /** `mayWiden`: whether reads in many namespaces may be served by one across all. */
  constructor(private readonly mayWiden: boolean) {}

  caches(): Cache[] {
    return [...this.byKind.values()].flat()
  }

  find(read: Read, isSearch: boolean): Cache | undefined {
    const candidates = this.byKind.get(kindKey(read))?.filter(cache => cache.answers(read, isSearch))
    return candidates?.find(cache => cache.loaded) ?? candidates?.[0]
  }

  add(cache: Cache): Cache {
    const key = kindKey(cache.scope)
    this.byKind.set(key, [...(this.byKind.get(key) ?? []), cache])
    return cache
  }

  remove(cache: Cache): void {
    const key = kindKey(cache.scope)
    this.byKind.set(key, this.byKind.get(key)?.filter(other => other !== cache) ?? [])
  }

  /** Adds empty caches for reads that none answers, and returns them to be filled. */
  provideFor(reads: readonly Read[]): Cache[] {
    const readsByKind = new Map<string, Read[]>()
    for (const read of reads) {
      const group = readsByKind.get(kindKey(read))
      if (group) group.push(read)
      else readsByKind.set(kindKey(read), [read])
    }
    return [...readsByKind].flatMap(([key, group]) => {
      const open = this.byKind.get(key) ?? []
      const deniedEverywhere = open.some(({scope, trouble}) => !scope.namespace && trouble?.failure === 'forbidden')
      const scopes = planScopes(
        group,
        open.map(({scope}) => scope),
        this.mayWiden && !deniedEverywhere
      )
      return scopes.map(scope => this.add(new Cache(scope)))
    })
  }
}
