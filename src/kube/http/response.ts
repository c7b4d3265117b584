import {decompressed} from '../../net/body.js'
import type {WireResponse} from './connection.js'
import type {HttpResponse} from './transport.js'

/** `explain` turns whatever cuts the body into the error that its reader gets. */
export function responseOf(wire: WireResponse, signal: AbortSignal, explain: (error: unknown) => Error): HttpResponse {
  const headers = Object.fromEntries(
    Object.entries(wire.headers).map(([name, value]) => [name, Array.isArray(value) ? value.join(', ') : value])
  )
  async function* body(): AsyncGenerator<Buffer> {
    try {
      yield* decompressed(wire.body, headers['content-encoding'])
      // A body with no length of its own ends with its connection, and so looks whole after an abort.
      signal.throwIfAborted()
    } catch (error) {
      throw explain(error)
    } finally {
      wire.free()
    }
  }
  return {status: wire.status, headers, body: body()}
}
