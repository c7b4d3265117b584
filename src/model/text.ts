// eslint-disable-next-line no-control-regex -- colours in a container's message would leave `[31m` behind
const TERMINAL_SEQUENCE = /\u001b\[[0-9;?]*[@-~]/g
const CONTROLS = /\r\n|[\p{Cc}\p{Zl}\p{Zp}]/gu
// Bidi overrides, zero-width characters and halves of surrogate pairs.
const INVISIBLE = /[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu

export function visible(text: string): string {
  return text.replace(TERMINAL_SEQUENCE, '').replace(CONTROLS, ' ').replace(INVISIBLE, '')
}

/** One line of visible characters, with single spaces between its words. */
export function oneLine(text: string): string {
  return visible(text).replace(/\s+/g, ' ').trim()
}

/** At most `most` UTF-16 units. It drops the middle, since a chain of errors ends in its root cause. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text
  const tail = Math.floor((most - 1) / 2)
  return `${text.slice(0, most - 1 - tail)}…${text.slice(text.length - tail)}`.replace(/\p{Cs}/gu, '')
}

/** For sorting names the same way in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0
}
