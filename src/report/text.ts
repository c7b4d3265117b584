import {clip, visible} from '../model/text.js'

/** One line that can neither issue a workflow command nor steer a terminal. Indentation is kept. */
export function logText(text: string): string {
  // The runner trims a line before it looks for `::`, and finds `##[` anywhere.
  return visible(text)
    .replace(/^(\s*):(?=:)/, '$1: ')
    .replaceAll('##[', '## [')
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

export type OptionalText = string | false | undefined

/** Joins the parts that are there. */
export function joined(separator: string, parts: readonly OptionalText[]): string {
  return parts.filter(Boolean).join(separator)
}

/** Marks a name or a value the way `nextStep` marks commands. */
export function ticked(text: string | undefined): string {
  return text ? `\`${text}\`` : ''
}

/** `(a, b)`, or nothing without parts. */
export function aside(parts: readonly OptionalText[]): string {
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
