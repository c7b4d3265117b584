import {closeSync, openSync, readSync} from 'node:fs'
import {codeOf} from '../../net/error-code.js'
import {KubeconfigError} from './error.js'

// About 300 clusters with a client certificate each, and forty times what a GitHub secret can hold.
export const LARGEST_KUBECONFIG_BYTES = 2 * 1024 * 1024
export const TOO_LARGE = `is larger than the limit of ${LARGEST_KUBECONFIG_BYTES / 1024 / 1024} MiB`

const CHUNK_BYTES = 64 * 1024
const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission is denied',
  EISDIR: 'it is a directory'
}

/** Reads a kubeconfig or a file that it names. `subject` opens the error message. */
export function readFile(path: string, subject: string): Buffer {
  let content: Buffer
  try {
    content = readPastLimit(path)
  } catch (error) {
    throw new KubeconfigError(`${subject} cannot be read: ${CAUSES[codeOf(error)] ?? codeOf(error)}.`)
  }
  if (content.length > LARGEST_KUBECONFIG_BYTES) throw new KubeconfigError(`${subject} ${TOO_LARGE}.`)
  return content
}

// A pipe has no size to ask for beforehand.
function readPastLimit(path: string): Buffer {
  const file = openSync(path, 'r')
  try {
    const chunks: Buffer[] = []
    for (let size = 0; size <= LARGEST_KUBECONFIG_BYTES;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES)
      const read = readSync(file, chunk)
      if (read === 0) break
      chunks.push(chunk.subarray(0, read))
      size += read
    }
    return Buffer.concat(chunks)
  } finally {
    closeSync(file)
  }
}
