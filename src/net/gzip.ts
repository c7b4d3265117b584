import {pipeline} from 'node:stream'
import {createGunzip} from 'node:zlib'

// Each piece costs a trip to zlib's thread; the default of 16 KB makes thousands of them for a large list.
const GUNZIP_CHUNK_BYTES = 256 * 1024

/** A body without its `Content-Encoding`. A fault on either side reaches the reader. */
export function decompressed(body: AsyncIterable<Buffer>, encoding: string | undefined): AsyncIterable<Buffer> {
  if (encoding?.toLowerCase() !== 'gzip') return body
  return pipeline(body, createGunzip({chunkSize: GUNZIP_CHUNK_BYTES}), () => undefined)
}
