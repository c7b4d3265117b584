import {pipeline} from 'node:stream'
import {createGunzip} from 'node:zlib'
import type {WireResponse} from './connection.js'
import type {HttpResponse} from './transport.js'

// Each piece costs a trip to zlib's thread; the default of 16 KB makes thousands of them for a large list.
const GUNZIP_CHUNK_BYTES = 256 * 1024

/** `explain` turns whatever cuts the body into the error that its reader gets. */
export function responseOf(wire: WireResponse, signal: AbortSignal, explain: (error: unknown) => Error): HttpResponse {
  const headers = Object.fromEntries(
    Object.entries(wire.headers).map(([name, value]) => [name, Array.isArray(value) ? value.join(', ') : value])
  )
  async function* body(): AsyncGenerator<Buffer> {
    try {
      yield* headers['content-encoding']?.toLowerCase() === 'gzip' ? gunzip(wire.body) : wire.body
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

function gunzip(compressed: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  // A fault on either side reaches the reader through the stream.
  return pipeline(compressed, createGunzip({chunkSize: GUNZIP_CHUNK_BYTES}), () => undefined)
}
