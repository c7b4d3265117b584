import {pipeline} from 'node:stream'
import {createGunzip} from 'node:zlib'
import {isRecord} from '../model/json.js'

// Each piece costs a trip to zlib's thread; the default of 16 KB makes thousands of them for a large list.
const GUNZIP_CHUNK_BYTES = 256 * 1024

/** A body without its `Content-Encoding`. A fault on either side reaches the reader. */
export function decompressed(body: AsyncIterable<Buffer>, encoding: string | undefined): AsyncIterable<Buffer> {
  if (encoding?.toLowerCase() !== 'gzip') return body
  return pipeline(body, createGunzip({chunkSize: GUNZIP_CHUNK_BYTES}), () => undefined)
}

/** The start of a body. The rest is not fetched. */
export async function readUpTo(body: AsyncIterable<Buffer>, bytes: number): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of body) {
    chunks.push(chunk)
    size += chunk.length
    if (size >= bytes) break
  }
  return Buffer.concat(chunks, Math.min(size, bytes))
}

/** Undefined for anything but a JSON object. The parser's own error would quote the text, which may be a secret. */
export function parseJson(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text)
    return isRecord(value) ? value : undefined
  } catch {
    return undefined
  }
}
