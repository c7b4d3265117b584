import {clip, oneLine} from './text.js'

/** Every verdict with its exit code, worst first. */
const EXIT_CODES = {
  rollout_failed: 1,
  ci_failed: 1,
  usage: 7,
  auth_required: 8,
  remote_error: 13,
  cancelled: 130,
  timeout: 2,
  no_release: 3,
  not_applicable: 3,
  unverified: 3,
  paused: 0,
  rolled_out: 0
} as const

export type Verdict = keyof typeof EXIT_CODES

export const VERDICTS_WORST_FIRST = Object.keys(EXIT_CODES) as readonly Verdict[]

/** How a wait ends, and why in one sentence. */
export interface Ending {
  verdict: Verdict
  reason: string
  /** Set when the verdict is `unverified` and `allow-unverified` lets that pass. */
  allowed?: boolean
  /** What a pass must not be announced without, in a few words each: `1 of 2 deployments`, `no pod runs`. */
  caveats?: string[]
  /** Set on a pass when a later version or commit runs in place of the awaited one. */
  superseded?: boolean
}

// Far above any real cause, and small beside GitHub's limit on outputs.
const LONGEST_REASON = 10_000

/** A reason as the document and the output both give it. */
export function reasonLine(reason: string): string {
  return clip(oneLine(reason), LONGEST_REASON)
}

export function exitCodeOf(verdict: Verdict): number {
  return EXIT_CODES[verdict]
}

export function passes(verdict: Verdict): boolean {
  return exitCodeOf(verdict) === 0
}

/** The first of the items with the worst verdict. There must be at least one. */
export function worstOf<T extends {verdict: Verdict}>(items: readonly T[]): T {
  const rank = (item: T): number => VERDICTS_WORST_FIRST.indexOf(item.verdict)
  return items.reduce((worst, item) => (rank(item) < rank(worst) ? item : worst))
}
