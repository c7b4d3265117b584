import type SemVer from 'semver/classes/semver.js'
import {IDENTIFIERS, parseVersion} from './version.js'

const OPERATORS = {
  '>=': '>=',
  '=>': '>=',
  '<=': '<=',
  '=<': '<=',
  '!=': '!=',
  '~>': '~',
  '~': '~',
  '^': '^',
  '>': '>',
  '<': '<',
  '=': '=',
  '': '='
} as const

export type Operator = (typeof OPERATORS)[keyof typeof OPERATORS]

export interface Term {
  operator: Operator
  /** The version written, with 0 for each part left open. */
  base: SemVer
  /** How many parts were given before the first wildcard or gap: 2 in `1.2` and in `1.2.x`. */
  given: number
}

// Flux refuses anything larger.
const LONGEST_RANGE = 512
const MOST_ALTERNATIVES = 32

// Flux finds a span `a - b` first, and lets it swallow the spaces and `|` that touch it: `>1 2 - 3` is refused.
const PART = String.raw`[\dxX*|]+`
const PATTERN = String.raw`v?${PART}(?:\.${PART}){0,2}(?:-${IDENTIFIERS})?(?:\+${IDENTIFIERS})?`
const SPAN = new RegExp(String.raw`\s*(${PATTERN})\s+-\s+(${PATTERN})\s*`, 'g')
const TERM = new RegExp(String.raw`^([<>=!~^]*)\s*(${PATTERN})$`)
/** A comma, or the space after a version. A space after an operator separates nothing. */
const BETWEEN_TERMS = /\s*,\s*|(?<![<>=~^\s])\s+/
const WILDCARD = /^[xX*]$/

/** The alternatives of a range, each a list of terms that must all hold. Undefined when Flux would refuse it. */
export function parseRange(range: string): Term[][] | undefined {
  if (range.length > LONGEST_RANGE) return undefined
  const alternatives = range
    .replace(SPAN, '>= $1, <= $2 ')
    .split('||')
    .map(alternative => alternative.trim().split(BETWEEN_TERMS).map(parseTerm))
  if (alternatives.length > MOST_ALTERNATIVES) return undefined
  return alternatives.every(terms => terms.every(term => term !== undefined)) ? alternatives : undefined
}

/** A version as a range sees it: parts may be missing, but none is a wildcard. */
export function parseCandidate(version: string): SemVer | undefined {
  return /^v?\d[\d.]*(?:[-+]|$)/.test(version) ? parseTerm(version)?.base : undefined
}

function parseTerm(text: string): Term | undefined {
  const [, spelling = '', pattern] = TERM.exec(text) ?? []
  if (pattern === undefined || !isOperator(spelling)) return undefined
  const [, numbers = '', prerelease = ''] = /^v?([^-+]+)([^+]*)/.exec(pattern) ?? []
  // A number in a prerelease may not have leading zeros, though the three parts before it may.
  if (/(?:^-|\.)0\d+(?:\.|$)/.test(prerelease)) return undefined
  const parts = numbers.split('.')
  const wildcard = parts.findIndex(part => WILDCARD.test(part))
  const given = wildcard < 0 ? parts : parts.slice(0, wildcard)
  const base = parseVersion([...given, '0', '0', '0'].slice(0, 3).join('.') + prerelease)
  return base && {operator: OPERATORS[spelling], base, given: given.length}
}

function isOperator(spelling: string): spelling is keyof typeof OPERATORS {
  return spelling in OPERATORS
}
