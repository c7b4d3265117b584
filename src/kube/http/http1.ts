import {Agent, request} from 'node:http'
import type {Socket} from 'node:net'
import {onAbort} from '../../net/abort.js'
import {connectionCut, ResendError, type Connection, type WireRequest, type WireResponse} from './connection.js'

/** One request at a time on a socket that is kept alive. */
export class Http1Connection implements Connection {
  readonly multiplexed = false
  private readonly agent = new Agent({keepAlive: true, maxSockets: 1})
  private busy = false
  private used = false
  private retired = false

  constructor(
    private readonly socket: Socket,
    private readonly server: URL,
    changed: () => void
  ) {
    Object.assign(this.agent, {createConnection: () => socket})
    this.agent.on('free', () => {
      this.busy = false
      if (this.retired) this.destroy()
      changed()
    })
    socket.on('close', changed)
  }

  get closed(): boolean {
    return this.socket.destroyed
  }

  hasRoom(): boolean {
    return !this.busy && !this.retired && this.socket.writable
  }

  send({method, path, headers, body}: WireRequest, signal: AbortSignal): Promise<WireResponse> {
    const reused = this.used
    return new Promise((resolve, reject) => {
      const outgoing = request({agent: this.agent, method, path, headers: {...headers, host: this.server.host}})
      this.busy = this.used = true
      outgoing.on('error', error => reject(reused ? new ResendError('stale', error) : error))
      outgoing.on('response', incoming => {
        incoming.on('error', () => undefined)
        const free = (): void => {
          if (incoming.complete) incoming.resume()
          else incoming.destroy()
        }
        resolve({status: incoming.statusCode ?? 0, headers: incoming.headers, body: incoming, free})
      })
      // Not the socket's own destroy: a body that ends with its connection would then look whole.
      const forget = onAbort(signal, () => outgoing.destroy(connectionCut()))
      outgoing.on('close', forget)
      outgoing.end(body)
    })
  }

  retire(): void {
    this.retired = true
    if (!this.busy) this.destroy()
  }

  probe(): void {
    // HTTP/1.1 has no ping; the one caller on this socket notices silence for itself.
  }

  destroy(): void {
    this.socket.destroy()
  }
}
