import {connect, constants, type ClientHttp2Session, type ClientHttp2Stream, type Settings} from 'node:http2'
import type {Socket} from 'node:net'
import type {Clock} from '../../model/clock.js'
import {onAbort} from '../../net/abort.js'
import {connectionCut, ResendError, type Connection, type WireRequest, type WireResponse} from './connection.js'

// The default window of 64 KB would cost a large list one round trip for every 64 KB.
const STREAM_WINDOW_BYTES = 8 * 1024 * 1024
const CONNECTION_WINDOW_BYTES = 32 * 1024 * 1024
const SESSION_MEMORY_MB = 128
// The least that RFC 9113 recommends. Waiting for the server's own figure would cost a round trip.
const ASSUMED_STREAM_LIMIT = 100
// A live server answers a ping in one round trip, however busy its handlers are.
export const PING_TIMEOUT_MS = 3_000

/** Many requests at once on one socket. */
export class Http2Connection implements Connection {
  readonly multiplexed = true
  private readonly session: ClientHttp2Session
  /** In the order of sending, each with the function that hands it back if it is still unanswered. */
  private readonly streams = new Map<ClientHttp2Stream, () => void>()
  private streamLimit = ASSUMED_STREAM_LIMIT
  private used = false
  private retired = false
  private cancelProbe: (() => void) | undefined

  constructor(
    private readonly socket: Socket,
    private readonly server: URL,
    private readonly clock: Clock,
    private readonly changed: () => void
  ) {
    const session = connect(server.origin, {
      createConnection: () => socket,
      maxSessionMemory: SESSION_MEMORY_MB,
      settings: {enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES}
    })
    this.session = session
    session.on('connect', () => {
      if (!session.destroyed) session.setLocalWindowSize(CONNECTION_WINDOW_BYTES)
    })
    session.on('remoteSettings', ({maxConcurrentStreams = ASSUMED_STREAM_LIMIT}: Settings) => {
      this.streamLimit = maxConcurrentStreams
      // Those over the limit would queue behind watches that never end.
      for (const handBack of [...this.streams.values()].slice(maxConcurrentStreams)) handBack()
    })
    session.on('goaway', () => this.retire())
    // Each stream hears of the error too.
    session.on('error', () => undefined)
    session.on('close', () => {
      this.destroy()
      changed()
    })
  }

  get closed(): boolean {
    return this.session.destroyed
  }

  hasRoom(): boolean {
    return !this.retired && !this.session.closed && !this.closed && this.streams.size < this.streamLimit
  }

  send({method, path, headers, body}: WireRequest, signal: AbortSignal): Promise<WireResponse> {
    const reused = this.used
    return new Promise((resolve, reject) => {
      const target = {':method': method, ':path': path, ':authority': this.server.host}
      const stream = this.session.request({...headers, ...target}, {endStream: body === undefined})
      const free = (): void => cancel(stream)
      let answered = false
      let fault: Error | undefined
      this.streams.set(stream, () => {
        if (answered) return
        reject(new ResendError('declined', connectionCut()))
        free()
      })
      stream.on('response', ({':status': status = 0, ...answerHeaders}) => {
        answered = this.used = true
        resolve({status, headers: answerHeaders, body: wholeBody(stream, answerHeaders['content-length']), free})
      })
      stream.on('error', (error: Error) => (fault = error))
      const forget = onAbort(signal, free)
      stream.on('close', () => {
        forget()
        this.streams.delete(stream)
        fault ??= connectionCut()
        if (stream.rstCode === constants.NGHTTP2_REFUSED_STREAM) reject(new ResendError('declined', fault))
        else reject(reused ? new ResendError('stale', fault) : fault)
        if (this.retired) this.retire()
        this.changed()
      })
      if (body !== undefined && !stream.destroyed) stream.end(body)
    })
  }

  retire(): void {
    this.retired = true
    if (this.streams.size === 0) this.destroy()
  }

  probe(): void {
    if (this.closed || this.cancelProbe) return
    const cancel = this.clock.after(PING_TIMEOUT_MS, () => this.destroy())
    this.cancelProbe = cancel
    this.session.ping(() => {
      cancel()
      this.cancelProbe = undefined
    })
  }

  destroy(): void {
    this.cancelProbe?.()
    this.session.destroy(connectionCut())
    // The session would wait for a peer that may be gone.
    this.socket.destroy()
  }
}

function cancel(stream: ClientHttp2Stream): void {
  stream.close(constants.NGHTTP2_CANCEL)
  stream.destroy()
}

// Node ends a stream that was reset or lost its socket as if it were complete.
async function* wholeBody(stream: ClientHttp2Stream, length: string | undefined): AsyncGenerator<Buffer> {
  let received = 0
  for await (const chunk of stream.iterator({destroyOnReturn: false}) as AsyncIterable<Buffer>) {
    received += chunk.length
    yield chunk
  }
  if (stream.rstCode || received < Number(length)) throw connectionCut()
}
