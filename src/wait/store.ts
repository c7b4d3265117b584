import {planScopes} from './plan.js'
import {kindKey, type Read} from './scope.js'
import {Shelf} from './shelf.js'

/** Shelves by kind. It knows which reads they answer, not how they are filled. */
export class Store {
  private readonly byKind = new Map<string, Shelf[]>()

  /** `mayWiden`: whether reads in many namespaces may be served by one across all. */
  constructor(private readonly mayWiden: boolean) {}

  shelves(): Shelf[] {
    return [...this.byKind.values()].flat()
  }

  find(read: Read, isSearch: boolean): Shelf | undefined {
    const candidates = this.byKind.get(kindKey(read))?.filter(shelf => shelf.answers(read, isSearch))
    return candidates?.find(shelf => shelf.loaded) ?? candidates?.[0]
  }

  add(shelf: Shelf): Shelf {
    const key = kindKey(shelf.scope)
    this.byKind.set(key, [...(this.byKind.get(key) ?? []), shelf])
    return shelf
  }

  remove(shelf: Shelf): void {
    const key = kindKey(shelf.scope)
    this.byKind.set(key, this.byKind.get(key)?.filter(other => other !== shelf) ?? [])
  }

  /** Adds empty shelves for reads that none answers, and returns them to be filled. */
  provideFor(reads: readonly Read[]): Shelf[] {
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
      return scopes.map(scope => this.add(new Shelf(scope)))
    })
  }
}
