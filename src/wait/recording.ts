import {Unavailable, type Query, type View} from '../judge/view.js'
import {keyOf, type KubeconfigSecret, type KubeObject} from '../model/kubernetes.js'
import type {Memory} from './memory.js'
import {readKey, type Read} from './scope.js'
import type {Shelf} from './shelf.js'
import type {Store} from './store.js'

export interface RecordedRead {
  read: Read
  isSearch: boolean
  /** Undefined when no shelf answers it yet. */
  shelf: Shelf | undefined
  /** As it was during the pass; the shelf moves on. */
  answer: 'objects' | 'refusal' | 'none'
  /** How many objects the answer held. */
  size: number
  /** What the judges went on to look at. */
  found: Set<KubeObject>
}

type Field = 'resourceVersion' | 'generation'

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
    return this.reads.every(({answer}) => answer !== 'none')
  }

  /** Whether this pass was given nothing that the earlier one had not seen. */
  repeats(earlier: Recording): boolean {
    return [...this.byKey].every(
      ([key, mine]) => mine.answer === 'none' || agree(mine, earlier.byKey.get(key), 'resourceVersion')
    )
  }

  /** The reads of the earlier pass to which this one had another answer: other objects, or another value of the field. */
  contradicts(earlier: Recording, field: Field): RecordedRead[] {
    return [...earlier.byKey].flatMap(([key, theirs]) => {
      const mine = this.byKey.get(key)
      return !mine || mine.answer === 'none' || theirs.answer === 'none' || agree(mine, theirs, field) ? [] : [theirs]
    })
  }

  read<T extends KubeObject>(read: Read, isSearch: boolean, where: ((object: T) => boolean) | undefined): readonly T[] {
    const key = `${isSearch ? 'search' : 'list'} ${readKey(read)}`
    const recorded = this.byKey.get(key) ?? this.begin(read, isSearch)
    this.byKey.set(key, recorded)
    if (!recorded.shelf) throw new Unavailable('loading', `no answer yet to a read of ${read.resource.plural}`)
    const all = recorded.shelf.select(read) as readonly T[]
    recorded.size = all.length
    const found = where ? all.filter(where) : all
    if (where || !isSearch) for (const object of found) recorded.found.add(object)
    return found
  }

  private begin(read: Read, isSearch: boolean): RecordedRead {
    const shelf = this.store.find(read, isSearch)
    const refused = shelf?.trouble !== undefined && shelf.trouble.failure !== 'unreachable'
    const answer = refused ? 'refusal' : shelf?.loaded ? 'objects' : 'none'
    return {read, isSearch, shelf, answer, size: 0, found: new Set()}
  }
}

function agree(one: RecordedRead, other: RecordedRead | undefined, field: Field): boolean {
  const print = (object: KubeObject): string =>
    `${keyOf(object)} ${object.metadata.uid ?? ''} ${object.metadata[field] ?? ''}`
  const prints = new Set([...(other?.found ?? [])].map(print))
  return (
    (one.answer === 'refusal') === (other?.answer === 'refusal') &&
    prints.size === one.found.size &&
    [...one.found].every(object => prints.has(print(object)))
  )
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
