import {retryAfterMs} from '../../model/retry-after.js'
import {NetworkFault, send, type WebRequest, type Reply} from '../../net/client.js'
import {Unanswered} from '../unanswered.js'

// For a rate limit that names no time of its own.
const RATE_LIMIT_PAUSE_MS = 30_000

/** Throws Unanswered for a network fault, an abort, a rate limit or a server error. Only a 200 keeps its body. */
export async function get(query: WebRequest, signal: AbortSignal): Promise<Reply> {
  const reply = await send(query, signal).catch((error: unknown) => {
    throw error instanceof NetworkFault ? new Unanswered(error.message, 0, {cause: error.cause}) : error
  })
  const {url, status, headers} = reply
  if (status < 500 && status !== 429 && status !== 408) return status === 200 ? reply : {...reply, chunks: []}
  const pauseMs = retryAfterMs(headers, Date.now()) || (status === 429 ? RATE_LIMIT_PAUSE_MS : 0)
  throw new Unanswered(`${url.host} answered HTTP ${status}`, pauseMs)
}

export function unexpected({url, status}: Reply, wanted: string): Unanswered {
  return new Unanswered(`${url.host} answered HTTP ${status} with something other than ${wanted}`)
}
