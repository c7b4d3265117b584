// The embedded cluster's objects and their recent changes. It knows nothing of HTTP.
import {randomUUID} from 'node:crypto'
import {systemClock, type Clock} from '../../../src/model/clock.js'
import {groupOf, mergePatch, timestamp, type Manifest} from '../manifest.js'

export interface StoreEvent {
  version: number
  /** As `collectionOf` gives it. */
  collection: string
  /** Absent when the object was created. */
  before?: Manifest
  /** Absent when it was deleted. */
  after?: Manifest
}

// Bounds the memory of a long benchmark. A watcher that is further behind gets 410.
const EVENTS_KEPT = 20_000

/** One kind, whichever of its API versions is asked for. */
export function collectionOf(group: string, kind: string): string {
  return `${kind}.${group}`
}

/** Stored objects are never changed in place, so a list or an event stays true to its moment. */
export class ObjectStore {
  /** The newest resourceVersion. */
  version = 1
  /** A watch cannot start from a version below this. */
  oldestVersion = 1
  private readonly collections = new Map<string, Map<string, Manifest>>()
  private readonly listeners = new Set<(event: StoreEvent) => void>()
  private events: StoreEvent[] = []

  constructor(private readonly clock: Clock = systemClock) {}

  get(collection: string, namespace: string | undefined, name: string): Manifest | undefined {
    return this.collections.get(collection)?.get(`${namespace ?? ''}/${name}`)
  }

  /** The stored state of the object that the manifest names. */
  find({apiVersion, kind, metadata}: Manifest): Manifest | undefined {
    return this.get(collectionOf(groupOf(apiVersion), kind), metadata.namespace, metadata.name)
  }

  /** Sorted by namespace and name. */
  list(collection: string, matches: (object: Manifest) => boolean = () => true): Manifest[] {
    const entries = [...(this.collections.get(collection) ?? [])].filter(([, object]) => matches(object))
    return entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, object]) => object)
  }

  /**
   * Creates or replaces the object, status and all, in one write. A generation and uid that the manifest gives are
   * kept; otherwise they are managed as a real server would.
   */
  put(object: Manifest): Manifest {
    const before = this.find(object)
    const isEdit = () => JSON.stringify(before?.spec) !== JSON.stringify(object.spec)
    const metadata = {
      uid: before?.metadata.uid ?? randomUUID(),
      creationTimestamp: before?.metadata.creationTimestamp ?? timestamp(this.clock.now()),
      generation: object.metadata.generation ?? (before ? before.metadata.generation + Number(isEdit()) : 1),
      ...object.metadata,
      resourceVersion: String(this.version + 1)
    }
    const after = {...object, metadata}
    this.record(after, before, after)
    return after
  }

  /** Applies a merge patch to an object that exists. */
  patch(object: Manifest, patch: object): Manifest {
    const present = this.find(object)
    if (!present) throw new Error(`There is no ${object.kind} ${object.metadata.namespace}/${object.metadata.name}`)
    return this.put(mergePatch(mergePatch(present, {metadata: {generation: null}}), patch))
  }

  delete(object: Manifest): void {
    const before = this.find(object)
    if (before) this.record(before, before, undefined)
  }

  /** Forgets the changes so far: watches from earlier versions, and lists in mid-page, get 410. */
  compact(): void {
    this.oldestVersion = ++this.version
    this.events = []
  }

  /** Only complete for versions from `oldestVersion` on. */
  eventsAfter(version: number): StoreEvent[] {
    return this.events.filter(event => event.version > version)
  }

  /** Returns a function that ends the subscription. */
  subscribe(listener: (event: StoreEvent) => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  private record({apiVersion, kind, metadata}: Manifest, before?: Manifest, after?: Manifest): void {
    const collection = collectionOf(groupOf(apiVersion), kind)
    const objects = this.collections.get(collection) ?? new Map<string, Manifest>()
    const key = `${metadata.namespace ?? ''}/${metadata.name}`
    this.collections.set(collection, objects)
    if (after) objects.set(key, after)
    else objects.delete(key)

    const event = {version: ++this.version, collection, before, after}
    if (this.events.push(event) > EVENTS_KEPT) {
      this.events = this.events.slice(EVENTS_KEPT / 2)
      this.oldestVersion = this.events[0].version - 1
    }
    for (const listener of [...this.listeners]) listener(event)
  }
}
