import type {Socket} from 'node:net'
import {TLSSocket} from 'node:tls'
import type {Clock} from '../../model/clock.js'
import {onAbort} from '../../net/abort.js'
import {connectionCut, ResendError, type Connection, type WireRequest, type WireResponse} from './connection.js'
import {dial} from '../../net/dial.js'
import {Http1Connection} from './http1.js'
import {Http2Connection} from './http2.js'
import type {Route} from '../../net/route.js'
import type {TlsClient} from '../../net/tls.js'

// A connection takes a few round trips. One that has taken longer may hang, so a new request starts another beside it.
export const PROMISING_ATTEMPT_MS = 2_000
// Each new connection takes at least one of the requests that were declined, unless the server takes none at all.
const MOST_DECLINES = 20

interface Waiter {
  use(connection: Connection): void
  fail(error: Error): void
}

interface Attempt {
  stop: AbortController
  promisingUntil: number
}

/** The connections of one TLS identity to one server: as few as will carry the requests. */
export class Pool {
  private readonly connections = new Set<Connection>()
  private readonly attempts = new Set<Attempt>()
  private readonly waiters = new Set<Waiter>()
  private expectMultiplexing: boolean
  private draining = false
  private closed = false

  constructor(
    private readonly route: Route,
    private readonly tls: TlsClient,
    private readonly clock: Clock
  ) {
    this.expectMultiplexing = route.server.protocol === 'https:'
  }

  /** Sending again is safe: our only write sets an annotation to a fixed value. */
  async send(request: WireRequest, signal: AbortSignal): Promise<WireResponse> {
    const retriesLeft = {stale: 1, declined: MOST_DECLINES}
    for (;;) {
      try {
        return await this.sendOnce(request, signal)
      } catch (error) {
        if (!(error instanceof ResendError)) throw error
        if (signal.aborted || retriesLeft[error.reason]-- === 0) throw error.cause
        // Whatever ended one idle socket has probably ended the others.
        if (error.reason === 'stale') for (const other of this.connections) if (!other.multiplexed) other.retire()
      }
    }
  }

  /** Later requests get new connections. Those under way go on, unless their connection proves dead. */
  reconnect(): void {
    this.doubtAttempts()
    for (const connection of this.connections) {
      connection.retire()
      connection.probe()
    }
    this.dispatch()
  }

  /** Serves the requests that it has, and keeps no connection beyond them. */
  drain(): void {
    this.draining = true
    this.dispatch()
  }

  close(): void {
    this.closed = true
    this.failWaiters(connectionCut())
    for (const connection of this.connections) connection.destroy()
  }

  private sendOnce(request: WireRequest, signal: AbortSignal): Promise<WireResponse> {
    if (this.closed || signal.aborted) return Promise.reject(connectionCut())
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        forget()
        this.waiters.delete(waiter)
      }
      const waiter: Waiter = {
        use(connection) {
          leave()
          resolve(connection.send(request, signal))
        },
        fail(error) {
          leave()
          reject(error)
        }
      }
      const forget = onAbort(signal, () => {
        waiter.fail(connectionCut())
        if (this.waiters.size === 0) this.stopAttempts()
        else this.doubtAttempts()
      })
      this.waiters.add(waiter)
      this.dispatch()
    })
  }

  private dispatch(): void {
    for (const connection of this.connections) {
      for (const waiter of this.waiters) {
        if (!connection.hasRoom()) break
        waiter.use(connection)
      }
      if (this.draining) connection.retire()
      if (connection.closed) this.connections.delete(connection)
    }
    if (this.waiters.size === 0) this.stopAttempts()
    const needed = this.expectMultiplexing ? Math.min(this.waiters.size, 1) : this.waiters.size
    for (let started = this.promisingAttempts().length; started < needed; started++) void this.connect()
  }

  private async connect(): Promise<void> {
    const attempt = {stop: new AbortController(), promisingUntil: this.clock.now() + PROMISING_ATTEMPT_MS}
    this.attempts.add(attempt)
    try {
      const socket = await dial(this.route, this.tls, attempt.stop.signal)
      if (this.attempts.delete(attempt)) this.adopt(socket)
      else socket.destroy()
    } catch (error) {
      if (attempt.stop.signal.aborted) return
      const superseded = !this.promisingAttempts().includes(attempt) && this.promisingAttempts().length > 0
      this.attempts.delete(attempt)
      if (!superseded) this.failWaiters(error as Error)
    }
  }

  private adopt(socket: Socket): void {
    const changed = (): void => this.dispatch()
    const connection =
      socket instanceof TLSSocket && socket.alpnProtocol === 'h2'
        ? new Http2Connection(socket, this.route.server, this.clock, changed)
        : new Http1Connection(socket, this.route.server, changed)
    this.expectMultiplexing = connection.multiplexed
    this.connections.add(connection)
    this.dispatch()
  }

  private promisingAttempts(): Attempt[] {
    return [...this.attempts].filter(attempt => this.clock.now() < attempt.promisingUntil)
  }

  private doubtAttempts(): void {
    for (const attempt of this.attempts) attempt.promisingUntil = -Infinity
  }

  private stopAttempts(): void {
    for (const attempt of this.attempts) attempt.stop.abort()
    this.attempts.clear()
  }

  private failWaiters(error: Error): void {
    for (const waiter of this.waiters) waiter.fail(error)
    this.stopAttempts()
  }
}
