import {Malformed, Unavailable, type Query, type View} from '../judge/api/index.js'
import {keyOf, type KubeObject, type Resource} from '../model/kubernetes.js'
import {isOlder, type Cache} from './cache.js'
import {readKey, type Read} from './scope.js'
import type {Store} from './store.js'

export interface RecordedRead {
  read: Read
  isSearch: boolean
  /** Undefined when no cache answers it yet. */
  cache: Cache | undefined
  /** As it was during the pass; the cache moves on. */
  answer: 'objects' | 'refusal' | 'none'
  /** How many objects the answer held. */
  size: number
  /** What the judges went on to look at. */
  found: Set<KubeObject>
}

/** A change that fresh reads have shown, and that a watch had yet to tell of. */
export interface News {
  cache: Cache
  hasArrived(): boolean
}

/** What a view knows besides its reads, for each cluster. */
export interface Surroundings extends Pick<View, 'isConsistent' | 'lookUp'> {
  timeOn(via: View['via']): Pick<View, 'now' | 'clockAheadMs' | 'waitBeganAt'>
  departed(kind: Pick<Read, 'via' | 'resource'>): readonly KubeObject[]
}

type Field = 'resourceVersion' | 'generation'

/** What one pass asked for and what it was given. */
export class ReadSet {
  private readonly byKey = new Map<string, RecordedRead>()

  constructor(private readonly store: Store) {}

  get reads(): RecordedRead[] {
    return [...this.byKey.values()]
  }

  get unanswered(): Read[] {
    return this.reads.filter(({cache}) => !cache).map(({read}) => read)
  }

  /** Whether every read has had an answer, if only a refusal. */
  get complete(): boolean {
    return this.reads.every(({answer}) => answer !== 'none')
  }

  /** Whether this pass was given nothing other than the earlier one was. What that still awaited was read after it. */
  repeats(earlier: ReadSet): boolean {
    return [...this.byKey].every(([key, mine]) => {
      const theirs = earlier.byKey.get(key)
      return mine.answer === 'none' || theirs?.answer === 'none' || agree(mine, theirs, 'resourceVersion')
    })
  }

  /** The reads of the earlier pass to which this one had another answer: other objects, or another value of the field. */
  contradicts(earlier: ReadSet, field: Field): RecordedRead[] {
    return [...earlier.byKey].flatMap(([key, theirs]) => {
      const mine = this.byKey.get(key)
      return !mine || mine.answer === 'none' || theirs.answer === 'none' || agree(mine, theirs, field) ? [] : [theirs]
    })
  }

  /** What these fresh reads show that the earlier pass, over the watches, did not. */
  newsFor(watched: ReadSet): News[] {
    return [...watched.byKey].flatMap(([key, {cache, answer, found}]) => {
      const mine = this.byKey.get(key)
      if (!cache || answer !== 'objects' || mine?.answer !== 'objects') return []
      const known = new Map([...found].map(object => [keyOf(object), object]))
      const isBehind = (held: KubeObject | undefined, object: KubeObject): boolean => !held || isOlder(held, object)
      const changed = [...mine.found].filter(object => isBehind(known.get(keyOf(object)), object))
      const gone = [...found].filter(object => !mine.cache?.find(object))
      return [
        ...changed.map(object => ({cache, hasArrived: () => !isBehind(cache.find(object), object)})),
        ...gone.map(object => ({cache, hasArrived: () => cache.find(object) !== object}))
      ]
    })
  }

  read<T extends KubeObject>(read: Read, isSearch: boolean, where: ((object: T) => boolean) | undefined): readonly T[] {
    const key = `${isSearch ? 'search' : 'list'} ${readKey(read)}`
    const recorded = this.byKey.get(key) ?? this.begin(read, isSearch)
    this.byKey.set(key, recorded)
    if (!recorded.cache) throw new Unavailable('loading', `no answer yet to a read of ${read.resource.plural}`)
    const all = recorded.cache.select(read) as readonly T[]
    recorded.size = all.length
    const found = where ? all.filter(where) : all
    if (where || !isSearch) for (const object of found) recorded.found.add(object)
    return found
  }

  private begin(read: Read, isSearch: boolean): RecordedRead {
    const cache = this.store.find(read, isSearch)
    const refused = cache?.trouble !== undefined && cache.trouble.failure !== 'unreachable'
    const answer = refused ? 'refusal' : cache?.loaded ? 'objects' : 'none'
    return {read, isSearch, cache, answer, size: 0, found: new Set()}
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

export function recordingView(readSet: ReadSet, given: Surroundings, via: View['via'] = []): View {
  const {isConsistent, lookUp} = given
  const readOf = <T extends KubeObject>(query: Query<T>): Read =>
    query.resource.clusterScoped ? {...query, via, namespace: undefined} : {...query, via}
  const list: View['list'] = (query, where) => {
    const found = readSet.read(readOf(query), false, where)
    const malformed = found.find(object => object.malformed !== undefined)
    if (malformed) throw new Malformed(malformed)
    return found
  }
  return {
    ...given.timeOn(via),
    isConsistent,
    via,
    lookUp,
    departed: <T extends KubeObject>(resource: Resource<T>) => given.departed({via, resource}) as readonly T[],
    list,
    search: (query, where) => readSet.read(readOf(query), true, where && lenient(where)),
    get: (resource, namespace, name) => list({resource, namespace, name})[0],
    through: cluster => recordingView(readSet, given, [...via, cluster])
  }
}

function lenient<T>(where: (object: T) => boolean): (object: T) => boolean {
  return object => {
    try {
      return where(object)
    } catch {
      return true
    }
  }
}
