import type {HttpRequest, HttpResponse} from './transport.js'

/** A request as it goes on the wire. */
export interface WireRequest extends Omit<HttpRequest, 'headers'> {
  headers: Record<string, string | string[]>
}

export interface WireResponse extends HttpResponse {
  /** As sent, so perhaps compressed. Throws when cut. */
  body: AsyncIterable<Buffer>
  /** Drops whatever is unread. Harmless after the body's end. */
  free(): void
}

/** One socket to the API server. */
export interface Connection {
  /** Whether it carries many requests at once. */
  readonly multiplexed: boolean
  readonly closed: boolean
  hasRoom(): boolean
  /** Takes its room at once, before the promise settles. */
  send(request: WireRequest, signal: AbortSignal): Promise<WireResponse>
  /** Takes no more requests, and closes when those under way are over. */
  retire(): void
  /** Cuts the requests under way if the other end turns out to be gone. */
  probe(): void
  destroy(): void
}

/** A request got no answer for a reason that another connection would cure. */
export class ResendError extends Error {
  constructor(
    /** `stale`: a connection that had worked was gone. `declined`: the server says that it did not take the request. */
    readonly reason: 'stale' | 'declined',
    cause: unknown
  ) {
    super('the request was not answered', {cause})
  }
}

/** For the cuts that Node reports as an orderly end. */
export function connectionCut(): Error {
  return Object.assign(new Error('the connection was cut'), {code: 'ECONNRESET'})
}
