/** `90_000` reads `1m30s`, the way a user would type it as an input. */
export function formatDuration(ms: number): string {
  if (ms > 0 && ms < 1000) return `${Math.round(ms)}ms`
  const seconds = Math.max(0, Math.round(ms / 1000))
  const parts = [
    [Math.floor(seconds / 3600), 'h'],
    [Math.floor(seconds / 60) % 60, 'm'],
    [seconds % 60, 's']
  ] as const
  return parts.map(([amount, unit]) => (amount > 0 ? `${amount}${unit}` : '')).join('') || '0s'
}

/** `count(2, 'pod')` reads `2 pods`. */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`
}

/** `a, b, c and 4 more`. */
export function listSome(items: readonly string[], most = 3, separator = ', '): string {
  const rest = items.length - most
  return items.slice(0, most).join(separator) + (rest > 0 ? ` and ${rest} more` : '')
}

/** `Kind namespace/name`, as every report names an object. */
export function describe(object: {kind: string; namespace: string; name: string}): string {
  return `${object.kind} ${object.namespace && `${object.namespace}/`}${object.name}`
}

/** A commit's hash as GitHub shows it. */
export function shortCommit(sha: string): string {
  return sha.slice(0, 7)
}
