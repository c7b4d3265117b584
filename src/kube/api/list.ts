import type {Clock} from '../../model/clock.js'
import {isRecord} from '../../model/json.js'
import {resourceName, type KubeObject} from '../../model/kubernetes.js'
import type {ListOptions} from '../cluster.js'
import type {Discovery, Reuse} from './discovery.js'
import {parsePage} from './page-parser.js'
import {selectionPath} from './paths.js'
import {adopt, hasStatus, readDocument} from './replies.js'
import {scopeOf, type Call, type Requester} from './requester.js'

/** Most clusters fit in one round trip. Pages are parsed as a stream, so their size costs us no memory. */
const PAGE_SIZE = 2_500
/** A continue token lasts minutes, so one that keeps expiring is a fault to report. */
const MOST_RESTARTS = 2
// Well above the 150,000 pods that Kubernetes is built for; they stop a list that never ends.
const MOST_OBJECTS = 250_000
const MOST_PAGES = 1_000

export interface Api {
  requester: Requester
  discovery: Discovery
  clock: Clock
  /** Spreads the retries and renewals of watches that began together. */
  random: () => number
}

/** Where a watch can take over from a list. */
export interface Position {
  apiVersion: string
  resourceVersion: string
}

interface Listing<T> extends Position {
  objects: T[]
}

interface Freshness {
  discovery: Reuse
  /** Whether the server may answer from the cache that feeds its watches, which is several times faster. */
  cached?: boolean
}

/** One read, consistent unless `cached`; undefined when the CRD is absent. */
export async function list<T extends KubeObject>(
  {requester, discovery}: Api,
  selection: ListOptions<T>,
  {discovery: reuse, cached = false}: Freshness,
  signal: AbortSignal
): Promise<Listing<T> | undefined> {
  let apiVersion = await discovery.locate(selection.resource, reuse, signal)
  for (let restarts = 0; apiVersion !== undefined; restarts++) {
    try {
      return await readPages(requester, selection, apiVersion, cached, signal)
    } catch (error) {
      if (restarts === MOST_RESTARTS) throw error
      if (hasStatus(error, 410)) continue
      if (!hasStatus(error, 404)) throw error
      // The CRD was removed, or upgraded to another version.
      const servedNow = await discovery.locate(selection.resource, 'none', signal)
      if (servedNow === apiVersion) throw error
      apiVersion = servedNow
    }
  }
  return undefined
}

/** The first page of a list says how much of it remains, unless it has a selector. */
export async function count(
  {requester, discovery}: Api,
  selection: ListOptions,
  signal: AbortSignal
): Promise<number | undefined> {
  const apiVersion = await discovery.locate(selection.resource, 'served', signal)
  if (apiVersion === undefined) return 0
  const call = listCall(selection, apiVersion, {limit: '1'})
  try {
    const {items, metadata} = await requester.call(call, signal, ({body}) => readDocument(body, 'a list'))
    if (!Array.isArray(items) || !isRecord(metadata)) return undefined
    const remaining = metadata.continue ? metadata.remainingItemCount : 0
    return typeof remaining === 'number' ? items.length + remaining : undefined
  } catch (error) {
    if (hasStatus(error, 404)) return undefined
    throw error
  }
}

function listCall(selection: ListOptions, apiVersion: string, query: Record<string, string>): Call {
  const path = selectionPath(selection, apiVersion, query)
  return {path, verb: 'list', resource: resourceName(selection.resource), scope: scopeOf(selection.namespace)}
}

async function readPages<T extends KubeObject>(
  requester: Requester,
  selection: ListOptions<T>,
  apiVersion: string,
  cached: boolean,
  signal: AbortSignal
): Promise<Listing<T>> {
  const {resource} = selection
  const objects: T[] = []
  const keep = (item: unknown): void => {
    if (objects.length === MOST_OBJECTS) throw new Error(`the list is longer than the limit of ${MOST_OBJECTS} objects`)
    objects.push(adopt(item, resource, apiVersion))
  }
  let token = ''
  for (let page = 1; ; page++) {
    const from = cached && page === 1 ? '0' : ''
    const call = listCall(selection, apiVersion, {limit: String(PAGE_SIZE), continue: token, resourceVersion: from})
    const {continueToken, resourceVersion} = await requester.call(call, signal, ({body}) => {
      if (page > MOST_PAGES) throw new Error(`the list is longer than the limit of ${MOST_PAGES} pages`)
      return parsePage(body, keep)
    })
    if (!continueToken) return {objects, apiVersion, resourceVersion}
    token = continueToken
  }
}
