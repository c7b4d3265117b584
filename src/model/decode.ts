import {legacyHookDecode} from '@exodus/bytes/encoding-lite.js'

/** What to say of a text that holds NUL characters, after its name. */
export const UNMARKED_UTF16 = 'holds NUL characters, as UTF-16 with no byte order mark does. Save it as UTF-8.'

/** The text of a user's file: UTF-8, or UTF-16 where a byte order mark says so. */
export function textOf(bytes: Uint8Array): string {
  return legacyHookDecode(bytes)
}
