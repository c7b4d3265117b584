import {createHash} from 'node:crypto'

/** The SHA-256 of the value's JSON, in hex. Stored comment markers rest on it, so it must never change. */
export function digestOfJson(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex')
}
