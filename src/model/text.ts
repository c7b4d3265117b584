/* eslint-disable no-control-regex -- control characters are what this file is about */

// Colours and cursor moves; titles and links; character sets; and colours that a program has quoted.
const TERMINAL_SEQUENCE =
  /(?:\u001b\[|\u009b)[0-?]*[ -/]*[@-~]|(?:\u001b[\]P^_]|\u009d)[^\u0007\u001b\u009c\u009d\n]*(?:[\u0007\u009c]|\u001b\\)|\u001b(?:[(-+][\dA-Z]|[78=>c])|\\(?:x1b|u001b|033)\[[\d;]*m/g
const BREAKS = /\r\n|[\t-\r\u0085\p{Zl}\p{Zp}]/gu
const CONTROLS = /[^\P{Cc}\t-\r\u0085]/gu
// Bidi overrides, zero-width characters and halves of surrogate pairs.
const INVISIBLE = /[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu

/** What a reader would see of the text, with its lines and tabs. */
export function withoutEscapes(text: string): string {
  return text.replace(INVISIBLE, '').replace(TERMINAL_SEQUENCE, '').replace(CONTROLS, '')
}

export function visible(text: string): string {
  return withoutEscapes(text).replace(BREAKS, ' ')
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

/** Without any of these characters at its end. A pattern that ends in `+$` would take quadratic time. */
export function trimEndOf(text: string, characters: string): string {
  let end = text.length
  while (end > 0 && characters.includes(text.charAt(end - 1))) end--
  return text.slice(0, end)
}

/** For sorting names the same way in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0
}
