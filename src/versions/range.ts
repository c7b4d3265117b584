import SemVer from 'semver/classes/semver.js'
import {parseCandidate, parseRange, type Operator, type Term} from './range-syntax.js'

type RangeResult =
  | 'admitted'
  | 'excluded'
  /** A `-0` on one of the range's terms would admit it. */
  | 'prerelease-excluded'
  /** Flux could not read the range, or the version. */
  | 'invalid'

/** Checks a version as Flux and Helm do (Masterminds/semver 3.5), whose rules differ from npm's. */
export function checkRange(range: string, version: string): RangeResult {
  const alternatives = parseRange(range)
  const candidate = parseCandidate(version)
  if (!alternatives || !candidate) return 'invalid'
  const admits = (terms: Term[]): boolean =>
    (!hasPrerelease(candidate) || terms.some(term => hasPrerelease(term.base))) &&
    terms.every(term => HOLDS[term.operator](candidate, term))
  if (alternatives.some(admits)) return 'admitted'
  const wouldAdmit = hasPrerelease(candidate) && alternatives.flatMap(waysToAddDashZero).some(admits)
  return wouldAdmit ? 'prerelease-excluded' : 'excluded'
}

// A bare `*` stands for 0.0.0 in a comparison, so `>*` admits nearly everything and `<=*` nearly nothing.
const HOLDS: Record<Operator, (version: SemVer, term: Term) => boolean> = {
  '>=': (version, {base}) => version.compare(base) >= 0,
  '<': (version, {base}) => version.compare(base) < 0,
  '>': (version, {base, given}) => compareUpTo(given || 3, version, base) > 0,
  '<=': (version, {base, given}) => compareUpTo(given || 2, version, base) <= 0,
  '=': (version, {base, given}) => (given === 3 ? version.compare(base) === 0 : startsAt(base, given, version)),
  '!=': (version, {base, given}) =>
    compareUpTo(given || 3, version, base) !== 0 || (given === 2 && version.comparePre(base) !== 0),
  '~': (version, {base, given}) => {
    const admitsAll = given === 3 && partsOf(base).every(part => part === 0)
    return startsAt(base, admitsAll ? 0 : Math.min(given, 2), version)
  },
  '^': (version, {base, given}) => {
    const upToFirstNonZero = partsOf(base).findIndex(part => part > 0) + 1
    return startsAt(base, upToFirstNonZero || given || 3, version)
  }
}

/** Compares the first one or two parts, or with 3 the whole versions. */
function compareUpTo(parts: number, version: SemVer, base: SemVer): number {
  if (parts === 3) return version.compare(base)
  return version.major - base.major || (parts === 2 ? version.minor - base.minor : 0)
}

/** The version is no older than the base, and begins with the same parts. */
function startsAt(base: SemVer, fixedParts: number, version: SemVer): boolean {
  const fixed = partsOf(base).slice(0, fixedParts)
  return version.compare(base) >= 0 && fixed.every((part, index) => part === partsOf(version)[index])
}

function waysToAddDashZero(terms: Term[]): Term[][] {
  if (terms.some(term => hasPrerelease(term.base))) return []
  return terms.map((term, index) => terms.with(index, {...term, base: new SemVer(`${term.base.version}-0`)}))
}

function partsOf({major, minor, patch}: SemVer): number[] {
  return [major, minor, patch]
}

function hasPrerelease(version: SemVer): boolean {
  return version.prerelease.length > 0
}
