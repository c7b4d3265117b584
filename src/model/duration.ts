const GO_UNITS: ReadonlyMap<string, number> = new Map(
  Object.entries({ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000})
)

const TERM = /(\d+(?:\.\d*)?|\.\d+)([a-zµμ]+)/gy

/**
 * Milliseconds, from a duration such as `1h30m`. Undefined for what a controller would refuse in a manifest, unless
 * `moreUnits` has the milliseconds of its unit.
 */
export function parseGoDuration(text: string, moreUnits?: ReadonlyMap<string, number>): number | undefined {
  if (text === '0') return 0
  const terms = [...text.matchAll(TERM)]
  if (text === '' || terms.map(([term]) => term).join('') !== text) return undefined
  const unitMs = (unit = ''): number => GO_UNITS.get(unit) ?? moreUnits?.get(unit) ?? NaN
  const ms = terms.reduce((sum, [, amount, unit]) => sum + Number(amount) * unitMs(unit), 0)
  return Number.isNaN(ms) ? undefined : ms
}
