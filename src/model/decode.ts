import {legacyHookDecode} from '@exodus/bytes/encoding-lite.js'

/** The text of a user's file: UTF-8, or UTF-16 where a byte order mark says so. */
export function textOf(bytes: Uint8Array): string {
  return legacyHookDecode(bytes)
}
