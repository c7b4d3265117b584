import type {Ending, Verdict} from './verdict.js'

/** Ends the run with a verdict. The message gives the fault, the likely cause and the way out. */
export class VerdictError extends Error {
  constructor(
    readonly verdict: Verdict,
    message: string
  ) {
    super(message)
  }
}

/** Bad input. The message starts with the input's name. */
export class InputError extends VerdictError {
  constructor(input: string, problem: string) {
    super('usage', `${input}: ${problem}`)
  }
}

export function messageOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'message' in error ? String(error.message) : String(error)
}

/** An error that nobody expected means "could not tell", which is never a failed rollout. */
export function endingOf(error: unknown): Ending {
  if (error instanceof VerdictError) return {verdict: error.verdict, reason: error.message}
  return {verdict: 'remote_error', reason: `unexpected error, please report it: ${messageOf(error)}`}
}
