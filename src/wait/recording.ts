import {Unavailable, type Query, type View} from '../judge/view.js'
import {keyOf, type KubeconfigSecret, type KubeObject} from '../model/kubernetes.js'
import type {Memory} from './memory.js'
import {kindKey, readKey, type Read} from './scope.js'
import type {Shelf} from './shelf.js'
import type {Store} from './store.js'

export interface RecordedRead {
  read: Read
  isSearch: boolean
  /** Undefined when no shelf answers it yet. */
  shelf: Shelf | undefined
  /** What the judges went on to look at. */
  found: Set<KubeObject>
}

/** What one pass asked for and what it was given. */
export class Recording {
  private readonly byKey = new Map<string, RecordedRead>()

  constructor(private readonly store: Store) {}

  get reads(): RecordedRead[] {
    return [...this.byKey.values()]
  }

  get unanswered(): Read[] {
    return this.reads.filter(({shelf}) => !shelf).map(({read}) => read)
  }

  /** Whether every read has had an answer, if only a refusal. */
  get complete(): boolean {
    return this.reads.every(({shelf}) => shelf?.loaded || (shelf?.trouble && shelf.trouble.failure !== 'unreachable'))
  }

  /** The kinds, by `kindKey`, of which the two passes saw objects that differ in this field, or different objects. */
  kindsThatDiffer(other: Recording, field: 'resourceVersion' | 'generation'): Set<string> {
    const [mine, theirs] = [this.fingerprints(field), other.fingerprints(field)]
    const unshared = [...mine, ...theirs].filter(([print]) => !mine.has(print) || !theirs.has(print))
    return new Set(unshared.map(([, kind]) => kind))
  }

  private fingerprints(field: 'resourceVersion' | 'generation'): Map<string, string> {
    const prints = new Map<string, string>()
    for (const {read, found} of this.byKey.values()) {
      const kind = kindKey(read)
      for (const object of found) prints.set(`${kind} ${keyOf(object)} ${object.metadata[field] ?? ''}`, kind)
    }
    return prints
  }

  read<T extends KubeObject>(read: Read, isSearch: boolean, where: ((object: T) => boolean) | undefined): readonly T[] {
    const key = `${isSearch ? 'search' : 'list'} ${readKey(read)}`
    const recorded = this.byKey.get(key) ?? {read, isSearch, shelf: this.store.find(read, isSearch), found: new Set()}
    this.byKey.set(key, recorded)
    if (!recorded.shelf) throw new Unavailable('loading', `no answer yet to a read of ${read.resource.plural}`)
    const all = recorded.shelf.select(read) as readonly T[]
    const found = where ? all.filter(where) : all
    if (where || !isSearch) for (const object of found) recorded.found.add(object)
    return found
  }
}

export interface Knowledge {
  now: number
  memory: Memory
  containsRevision: (commit: string) => boolean
}

export function recordingView(recording: Recording, knowledge: Knowledge, via: readonly KubeconfigSecret[] = []): View {
  const {now, memory, containsRevision} = knowledge
  const list = <T extends KubeObject>(query: Query<T>, where?: (object: T) => boolean): readonly T[] =>
    recording.read({...query, via}, false, where)
  return {
    now,
    via,
    list,
    search: (query, where) => recording.read({...query, via}, true, where),
    get: (resource, namespace, name) => list({resource, namespace, name})[0],
    containsRevision,
    heldFor: (fact, ms, since) => memory.heldFor(fact, ms, since),
    remember: (fact, detail) => void memory.details.set(fact, detail),
    remembers: fact => memory.details.has(fact),
    recall: fact => memory.details.get(fact),
    through: secret => recordingView(recording, knowledge, [...via, secret])
  }
}
