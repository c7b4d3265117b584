import {groupOf, type Manifest} from '../manifest.js'
import {json, Refusal, type ApiReply} from './replies.js'
import type {Selection} from './selection.js'
import type {ObjectStore} from './store.js'

// Lists that a client abandons in mid-page must not pile up.
const SNAPSHOTS_KEPT = 100

/** Serves lists. All pages of one list show the moment of the first. */
export class Lists {
  /** Cuts pages shorter than asked, as a real server may. It has no effect on a list without `limit`. */
  largestPage = Infinity
  private readonly snapshots = new Map<number, {objects: Manifest[]; version: number}>()
  private listsBegun = 0

  constructor(private readonly store: ObjectStore) {}

  page(selection: Selection, query: URLSearchParams): ApiReply {
    const token = query.get('continue')
    const [id, start] = token ? atob(token).split(':').map(Number) : [++this.listsBegun, 0]
    const snapshot = token
      ? this.snapshots.get(id)
      : {objects: this.store.list(selection.collection, selection.matches), version: this.store.version}
    if (!snapshot || snapshot.version < this.store.oldestVersion) {
      throw new Refusal(410, 'The provided continue parameter is too old to display a consistent list result.')
    }

    // A real server answers version 0 from its cache, in one piece.
    const limit = query.get('resourceVersion') === '0' ? 0 : Number(query.get('limit'))
    const end = limit > 0 ? start + Math.min(limit, this.largestPage) : Infinity
    const hasMore = end < snapshot.objects.length
    if (hasMore) this.snapshots.set(id, snapshot)
    if (this.snapshots.size > SNAPSHOTS_KEPT) this.snapshots.delete(Math.min(...this.snapshots.keys()))

    const isCounted = !query.get('labelSelector') && !query.get('fieldSelector')
    // Items of built-in kinds carry no kind or API version.
    const isBuiltIn = !groupOf(selection.apiVersion).includes('.')
    const present = isBuiltIn
      ? (object: Manifest) => ({...object, apiVersion: undefined, kind: undefined})
      : selection.present
    return json({
      apiVersion: selection.apiVersion,
      kind: `${selection.kind}List`,
      metadata: {
        resourceVersion: String(snapshot.version),
        continue: hasMore ? btoa(`${id}:${end}`) : undefined,
        remainingItemCount: hasMore && isCounted ? snapshot.objects.length - end : undefined
      },
      items: snapshot.objects.slice(start, end).map(object => present(object))
    })
  }
}
