import {parseGoDuration} from '../model/duration.js'
import {formatDuration} from '../model/words.js'
import {BadValue, quote} from './text.js'

const HOUR_MS = 3_600_000
// No job on GitHub Actions runs longer.
const LONGEST_MS = 120 * HOUR_MS

const WORDS = {
  msec: 1,
  millisecond: 1,
  sec: 1000,
  second: 1000,
  min: 60_000,
  minute: 60_000,
  hr: HOUR_MS,
  hour: HOUR_MS
}
const TYPED_UNITS = new Map([['d', 24 * HOUR_MS]])
for (const [word, ms] of Object.entries({...WORDS, day: 24 * HOUR_MS})) TYPED_UNITS.set(word, ms).set(`${word}s`, ms)

// After an amount, or between terms. A comma needs a space, or "1h,5m" could be a slip for one and a half of something.
const SPACING = /(?<=[\d.]) +(?=[a-zµμ])|(?<=[a-z]),? +(?:and +)?(?=[\d.])/g

/** Milliseconds, from Go's `1h30m` or a typed `1 hour 30 min`. */
export function parseDuration(text: string): number {
  const typed = text.toLowerCase().replace(/^\+/, '')
  if (/^(\d+(\.\d*)?|\.\d+)$/.test(typed)) {
    if (Number(typed) === 0) return 0
    throw new BadValue(`${quote(text)} has no unit, and could mean seconds or minutes. Write it like 90s or 15m.`)
  }
  if (typed.startsWith('-')) throw new BadValue(`${quote(text)} is negative. Write it like 90s or 15m.`)

  const ms = parseGoDuration(typed.replace(SPACING, ''), TYPED_UNITS)
  if (ms === undefined) throw new BadValue(`${quote(text)} is not a duration. Write it like 90s, 15m or 1h30m.`)
  if (ms > LONGEST_MS) throw new BadValue(`${quote(text)} is over the limit of ${formatDuration(LONGEST_MS)}.`)
  // Zero has a meaning of its own, so nothing else may round to it.
  return ms === 0 ? 0 : Math.max(1, Math.round(ms))
}
