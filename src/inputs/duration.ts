import {formatDuration} from '../model/words.js'
import {BadValue, quote} from './text.js'

const HOUR_MS = 3_600_000
// No job on GitHub Actions runs longer.
const LONGEST_MS = 120 * HOUR_MS

const UNITS: readonly (readonly [spelling: RegExp, ms: number])[] = [
  [/^ns$/, 1e-6],
  [/^[uµμ]s$/, 1e-3],
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, HOUR_MS],
  [/^(d|days?)$/, 24 * HOUR_MS]
]

const NUMBER = String.raw`\d+(?:\.\d*)?|\.\d+`
const BARE_NUMBER = new RegExp(`^(?:${NUMBER})$`)
// A comma needs a space after it, or "1h,5m" could be a slip for one and a half of something.
const TERM = new RegExp(String.raw`(${NUMBER}) *([a-zµμ]+)(?:,? +(?:and +)?)?`, 'gy')

/** Milliseconds, from Go's `1h30m` or a typed `1 hour 30 min`. */
export function parseDuration(text: string): number {
  const typed = text.toLowerCase().replace(/^\+/, '')
  if (BARE_NUMBER.test(typed)) {
    if (Number(typed) === 0) return 0
    throw new BadValue(`${quote(text)} has no unit, and could mean seconds or minutes. Write it like 90s or 15m.`)
  }
  if (typed.startsWith('-')) throw new BadValue(`${quote(text)} is negative. Write it like 90s or 15m.`)

  const terms = [...typed.matchAll(TERM)]
  const ms = terms.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * unitMs(unit), 0)
  if (terms.length === 0 || terms.map(([term]) => term).join('') !== typed || Number.isNaN(ms)) {
    throw new BadValue(`${quote(text)} is not a duration. Write it like 90s, 15m or 1h30m.`)
  }
  if (ms > LONGEST_MS) throw new BadValue(`${quote(text)} is over the limit of ${formatDuration(LONGEST_MS)}.`)
  // Zero has a meaning of its own, so nothing else may round to it.
  return ms === 0 ? 0 : Math.max(1, Math.round(ms))
}

function unitMs(unit: string): number {
  return UNITS.find(([spelling]) => spelling.test(unit))?.[1] ?? NaN
}
