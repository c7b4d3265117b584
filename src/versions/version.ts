import type SemVer from 'semver/classes/semver.js'
import parse from 'semver/functions/parse.js'

/** The pattern of a prerelease, and of build metadata. */
export const IDENTIFIERS = String.raw`[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`

// An OCI tag cannot hold a `+`, so Helm writes `_` there.
const VERSION = new RegExp(String.raw`^v?(\d+\.\d+\.\d+(?:-${IDENTIFIERS})?)(?:[+_]${IDENTIFIERS})?$`)

/** Drops a leading `v` and build metadata. Text that is no version comes back unchanged. */
export function bareVersion(text: string): string {
  return VERSION.exec(text)?.[1] ?? text
}

/** What follows the `+` of a version, or the `_` of a tag. Empty for none. */
export function metadataOf(text: string): string {
  return isVersion(text) ? (text.split(/[+_]/)[1] ?? '') : ''
}

/** Three dotted parts. Unlike strict SemVer, a leading `v` and leading zeros (`2026.01.05`) are allowed. */
export function isVersion(text: string): boolean {
  return VERSION.test(text)
}

export function parseVersion(text: string): SemVer | undefined {
  return isVersion(text) ? (parse(bareVersion(text), {loose: true}) ?? undefined) : undefined
}

/** Ignores a leading `v` and build metadata. An unknown (empty) version is the same as nothing. */
export function sameVersion(a: string, b: string): boolean {
  return a !== '' && bareVersion(a) === bareVersion(b)
}

/** Negative when `a` is the older one, and undefined when either is no version. */
export function compareVersions(a: string, b: string): number | undefined {
  const other = parseVersion(b)
  return other && parseVersion(a)?.compare(other)
}

export function isPrerelease(version: string): boolean {
  return isVersion(version) && bareVersion(version).includes('-')
}

export function majorOf(version: string): number | undefined {
  return parseVersion(version)?.major
}

/** Reads `v1.2.3`, `<chart>-1.2.3` or `path/<chart>/v1.2.3`. The version loses its `v` and keeps its build metadata. */
export function parseTag(tag: string): {chart: string; version: string} | undefined {
  const [last = '', folder = ''] = tag
    .replace(/^refs\/tags\//, '')
    .split('/')
    .reverse()
  const found = (chart: string, version: string): {chart: string; version: string} => ({
    chart,
    version: version.replace(/^v/, '')
  })
  if (isVersion(last)) return found(folder, last)
  // The first split that works, since a prerelease may hold dashes and numbers too.
  for (const {index} of last.matchAll(/[-@]/g)) {
    const rest = last.slice(index + 1)
    if (index > 0 && isVersion(rest)) return found(last.slice(0, index), rest)
  }
  return undefined
}
