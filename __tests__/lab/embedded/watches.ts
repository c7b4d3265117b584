import type {Clock} from '../../../src/model/clock.js'
import {mergePatch} from '../manifest.js'
import {Refusal, type ApiReply, type Sink} from './replies.js'
import type {Selection} from './selection.js'
import type {ObjectStore, StoreEvent} from './store.js'

// As often as a real server sends them.
const BOOKMARK_EVERY_MS = 60_000

export class Watches {
  private readonly active = new Set<{bookmark(): void; end(): void}>()

  constructor(
    private readonly store: ObjectStore,
    private readonly clock: Clock
  ) {}

  get count(): number {
    return this.active.size
  }

  /** Sends a bookmark now, to the watches that allow them. */
  bookmarkAll(): void {
    for (const watch of this.active) watch.bookmark()
  }

  /** Ends every watch cleanly. */
  endAll(): void {
    for (const watch of [...this.active]) watch.end()
  }

  reply(selection: Selection, query: URLSearchParams): ApiReply {
    const stream = (sink: Sink) => this.open(selection, query, sink)
    return {status: 200, headers: {'content-type': 'application/json'}, body: '', stream}
  }

  private open(selection: Selection, query: URLSearchParams, sink: Sink): () => void {
    const {store, clock} = this
    const send = (type: string, object: object) => sink.write(`${JSON.stringify({type, object})}\n`)
    const from = Number(query.get('resourceVersion'))
    if (from > 0 && from < store.oldestVersion) {
      send('ERROR', new Refusal(410, `too old resource version: ${from} (${store.oldestVersion})`).toStatus())
      sink.end()
      return () => {}
    }

    const tell = (event: StoreEvent) => {
      const seen = event.version > from && asSeenBy(selection, event)
      if (seen) send(seen.type, selection.present(seen.object))
    }
    if (from > 0) store.eventsAfter(from).forEach(tell)
    else store.list(selection.collection, selection.matches).forEach(each => send('ADDED', selection.present(each)))

    const bookmark = () => {
      const {apiVersion, kind} = selection
      const metadata = {resourceVersion: String(store.version)}
      if (query.get('allowWatchBookmarks') === 'true') send('BOOKMARK', {apiVersion, kind, metadata})
    }
    const scheduleBookmark = (): (() => void) =>
      clock.after(BOOKMARK_EVERY_MS, () => {
        cancelBookmark = scheduleBookmark()
        bookmark()
      })
    const close = () => {
      for (const cancel of [unsubscribe, cancelBookmark, cancelTimeout]) cancel?.()
      this.active.delete(watch)
    }
    const end = () => {
      close()
      sink.end()
    }
    const watch = {bookmark, end}
    const seconds = Number(query.get('timeoutSeconds'))
    const cancelTimeout = seconds > 0 ? clock.after(seconds * 1000, end) : undefined
    const unsubscribe = store.subscribe(tell)
    let cancelBookmark = scheduleBookmark()
    this.active.add(watch)
    return close
  }
}

/** To a watcher, an object that enters its selection is added, and one that leaves it is deleted. */
function asSeenBy({collection, matches}: Selection, event: StoreEvent) {
  if (event.collection !== collection) return undefined
  const before = event.before && matches(event.before) ? event.before : undefined
  if (event.after && matches(event.after)) return {type: before ? 'MODIFIED' : 'ADDED', object: event.after}
  return before && {type: 'DELETED', object: mergePatch(before, {metadata: {resourceVersion: String(event.version)}})}
}
