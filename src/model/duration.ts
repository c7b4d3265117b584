const UNIT_MS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000
}

const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|[uµμ]s|ms|s|m|h)/gy

/** Milliseconds, from a duration in a manifest such as `1h30m`. Undefined for what a controller would refuse. */
export function parseGoDuration(text: string): number | undefined {
  if (text === '0') return 0
  const terms = [...text.matchAll(TERM)]
  if (text === '' || terms.map(([term]) => term).join('') !== text) return undefined
  return terms.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0)
}
