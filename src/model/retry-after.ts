/**
 * The pause that a reply's Retry-After asks for, in seconds or as a date. Undefined when it names none that can be read.
 * A date is on the server's clock, which ours may not match, so it counts from the reply's own date.
 */
export function retryAfterMs(headers: Readonly<Record<string, unknown>>, now: number): number | undefined {
  const asked = String(headers['retry-after']).trim()
  if (/^\d+(\.\d+)?$/.test(asked)) return Number(asked) * 1000
  const ms = timeOf(asked) - serverTime(headers, now)
  return Number.isNaN(ms) ? undefined : Math.max(0, ms)
}

/** When the server wrote the reply, by its own clock if it says. */
export function serverTime(headers: Readonly<Record<string, unknown>>, now: number): number {
  return timeOf(String(headers.date)) || now
}

// An HTTP date starts with the weekday. Date.parse alone finds a date in "-5" and in "30, 30".
function timeOf(text: string): number {
  return /^[a-z]{3}/i.test(text) ? Date.parse(text) : NaN
}
