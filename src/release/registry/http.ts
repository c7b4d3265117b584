import http, {type IncomingHttpHeaders, type IncomingMessage} from 'node:http'
import https from 'node:https'
import {pipeline} from 'node:stream'
import {createGunzip} from 'node:zlib'
import {HttpClient} from '@actions/http-client'
import {messageOf, VerdictError} from '../../model/errors.js'
import {asRecord} from '../../model/json.js'
import {isLoopback} from '../../model/loopback.js'
import {retryAfterMs} from '../../model/retry-after.js'
import {Unanswered} from '../unanswered.js'

export interface Query {
  url: URL
  headers?: Record<string, string>
  /** Authorization headers by origin. Each goes to its own origin and no other, wherever redirects lead. */
  authorizations: ReadonlyMap<string, string>
  mostBytes: number
}

export interface Reply {
  /** Who answered, after redirects. */
  url: URL
  status: number
  headers: IncomingHttpHeaders
  /** Gunzipped, and empty unless the status is 200. */
  chunks: Buffer[]
}

// For a rate limit that names no time of its own.
const RATE_LIMIT_PAUSE_MS = 30_000
const MOST_REDIRECTS = 5
const REDIRECTS = [301, 302, 303, 307, 308]

/** Throws Unanswered for a network fault, an abort, a rate limit or a server error. */
export async function get(query: Query, signal: AbortSignal): Promise<Reply> {
  let {url} = query
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const reply = await getOnce(url, query, signal)
    const {status, headers} = reply
    if (status >= 500 || status === 429 || status === 408) {
      throw new Unanswered(`${url.host} answered HTTP ${status}`, pauseAskedBy(reply))
    }
    if (!REDIRECTS.includes(status) || headers.location === undefined) return reply
    url = onward(url, headers.location)
  }
  throw new Unanswered(`${query.url.host} redirected more than ${MOST_REDIRECTS} times`)
}

function pauseAskedBy({status, headers}: Reply): number {
  return retryAfterMs(headers, Date.now()) || (status === 429 ? RATE_LIMIT_PAUSE_MS : 0)
}

/** An address that a server sent us on to. Plain HTTP is only followed from loopback to loopback. */
export function onward(from: URL, address: string): URL {
  const url = URL.canParse(address, from.href) ? new URL(address, from) : undefined
  const isLocal = url?.protocol === 'http:' && isLoopback(url.hostname) && isLoopback(from.hostname)
  if (url && (url.protocol === 'https:' || isLocal)) return url
  throw new VerdictError(
    'remote_error',
    `${from.host} points to an address that is not HTTPS, so it was not followed. Check the server's external URL.`
  )
}

export function unexpected({url, status}: Reply, wanted: string): Unanswered {
  return new Unanswered(`${url.host} answered HTTP ${status} with something other than ${wanted}`)
}

/** The fields of a JSON object; none for any other reply. */
export function fieldsOf(reply: Reply): Record<string, unknown> {
  try {
    return asRecord(JSON.parse(Buffer.concat(reply.chunks).toString()))
  } catch {
    return {}
  }
}

async function getOnce(url: URL, query: Query, signal: AbortSignal): Promise<Reply> {
  const authorization = query.authorizations.get(url.origin)
  const headers = {'user-agent': 'rollout-wait', 'accept-encoding': 'gzip', ...query.headers}
  let response: IncomingMessage | undefined
  try {
    response = await open(url, authorization === undefined ? headers : {...headers, authorization}, signal)
    const status = response.statusCode ?? 0
    const chunks = status === 200 ? await readBody(response, url, query.mostBytes) : []
    return {url, status, headers: response.headers, chunks}
  } catch (error) {
    if (error instanceof VerdictError) throw error
    throw new Unanswered(`${url.host} ${signal.aborted ? 'did not answer in time' : faultOf(error)}`, 0, {cause: error})
  } finally {
    response?.destroy()
  }
}

function open(url: URL, headers: Record<string, string>, signal: AbortSignal): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    // This agent obeys HTTPS_PROXY and NO_PROXY as other actions do.
    const agent = new HttpClient().getAgent(url.href)
    const request = (url.protocol === 'https:' ? https : http).get(url, {headers, agent, signal}, resolve)
    // A request that still waits for its proxy does not report an abort.
    const abort = (): void => reject(new Error('aborted'))
    signal.addEventListener('abort', abort)
    request.on('error', reject).on('close', () => signal.removeEventListener('abort', abort))
  })
}

async function readBody(response: IncomingMessage, url: URL, mostBytes: number): Promise<Buffer[]> {
  const isZipped = response.headers['content-encoding'] === 'gzip'
  // An error of either stream reaches the loop below.
  const body: AsyncIterable<Buffer> = isZipped ? pipeline(response, createGunzip(), () => undefined) : response
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of body) {
    size += chunk.length
    if (size > mostBytes) {
      throw new VerdictError('remote_error', `${url.host} sent more than the limit of ${mostBytes / 2 ** 20} MiB.`)
    }
    chunks.push(chunk)
  }
  return chunks
}

function faultOf(error: unknown): string {
  const {code} = asRecord(error)
  const cause = messageOf(error).trim() || String(code)
  return /CERT|SIGNATURE/.test(String(code))
    ? `has a certificate that is not trusted (${cause}); name a private authority's file in NODE_EXTRA_CA_CERTS`
    : `could not be read (${cause})`
}
