// eslint-disable-next-line no-control-regex -- colours in a container's message would leave `[31m` behind
const TERMINAL_SEQUENCE = /\u001b\[[0-9;?]*[@-~]/g
const CONTROLS = /\r\n|[\p{Cc}\p{Zl}\p{Zp}]/gu
// Bidi overrides, zero-width characters and halves of surrogate pairs.
const INVISIBLE = /[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu

function visible(text: string): string {
  return text.replace(TERMINAL_SEQUENCE, '').replace(CONTROLS, ' ').replace(INVISIBLE, '')
}

/** One line of visible characters, with single spaces between its words. */
export function oneLine(text: string): string {
  return visible(text).replace(/\s+/g, ' ').trim()
}

/** One line that can neither issue a workflow command nor steer a terminal. Indentation is kept. */
export function logText(text: string): string {
  // The runner trims a line before it looks for `::`, and finds `##[` anywhere.
  return visible(text)
    .replace(/^(\s*):(?=:)/, '$1: ')
    .replaceAll('##[', '## [')
}

/** At most `most` UTF-16 units. It drops the middle, since a chain of errors ends in its root cause. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text
  const tail = Math.floor((most - 1) / 2)
  return `${text.slice(0, most - 1 - tail)}…${text.slice(text.length - tail)}`.replace(/\p{Cs}/gu, '')
}

function hasLonger(data: unknown, most: number): boolean {
  if (typeof data === 'string') return data.length > most
  return typeof data === 'object' && data !== null && Object.values(data).some(value => hasLonger(value, most))
}

/** A copy of plain data with every string clipped, or the data itself when none is too long. */
export function clipAll<T>(data: T, most: number): T {
  if (!hasLonger(data, most)) return data
  const clipped = JSON.stringify(data, (_key, value: unknown) =>
    typeof value === 'string' ? clip(value, most) : value
  )
  return JSON.parse(clipped) as T
}

export type Part = string | false | undefined

/** Joins the parts that are there. */
export function joined(separator: string, parts: readonly Part[]): string {
  return parts.filter(Boolean).join(separator)
}

/** Marks a name or a value the way `nextStep` marks commands. */
export function ticked(text: string | undefined): string {
  return text ? `\`${text}\`` : ''
}

/** `(a, b)`, or nothing without parts. */
export function aside(parts: readonly Part[]): string {
  const text = joined(', ', parts)
  return text && `(${text})`
}

/** A bar that is full only when all is done, and empty only when nothing is. */
export function bar(done: number, whole: number): string {
  const cells = 10
  const share = Math.round((done / whole) * cells)
  const filled = done >= whole ? cells : done > 0 ? Math.min(Math.max(share, 1), cells - 1) : 0
  return '▰'.repeat(filled) + '▱'.repeat(cells - filled)
}
