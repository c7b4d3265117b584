import {asRecord, isRecord} from '../model/json.js'

/** What Octokit makes of a reply, whatever its status. */
export interface Answer {
  status: number
  headers: Record<string, string | number | undefined>
  data: unknown
}

export type FailureKind = 'forbidden' | 'unauthorized' | 'not_found' | 'rate_limited' | 'unavailable' | 'rejected'

/** The message is one short line, and holds neither a token nor an error page. */
export class GitHubError extends Error {
  constructor(
    readonly kind: FailureKind,
    /** The HTTP status, or 0 when there was no answer. */
    readonly status: number,
    message: string
  ) {
    super(message)
  }
}

export function failedAs(error: unknown, ...kinds: FailureKind[]): error is GitHubError {
  return error instanceof GitHubError && kinds.includes(error.kind)
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): boolean {
  return failedAs(error, 'unavailable', 'rate_limited')
}

/** Whether GitHub will not tell, though it accepts the token. */
export function isRefusal(error: unknown): boolean {
  return failedAs(error, 'forbidden', 'not_found', 'rejected')
}

/** The answer, or undefined after a failure that the caller expects. */
export function unless<T>(answer: Promise<T>, isExpected: (error: unknown) => boolean): Promise<T | undefined> {
  return answer.catch((error: unknown) => {
    if (isExpected(error)) return undefined
    throw error
  })
}

/** GitHub's own explanation. A proxy's error page is not JSON, and gives none. */
export function explanationIn({data}: Answer): string {
  const {message, errors} = asRecord(data)
  const first: unknown = Array.isArray(errors) ? errors[0] : errors
  const detail = isRecord(first) ? first.message : first
  return [message, detail].filter(part => typeof part === 'string').join(': ')
}

export function kindOf(answer: Answer): FailureKind {
  const {status, headers} = answer
  if (status === 429) return 'rate_limited'
  if (status === 403) {
    // The last request that the limit allows can still be refused for want of a permission.
    const explanation = explanationIn(answer)
    if (/not accessible/i.test(explanation)) return 'forbidden'
    const announced = headers['retry-after'] !== undefined || headers['x-ratelimit-remaining'] === '0'
    return announced || /rate limit|abuse detection/i.test(explanation) ? 'rate_limited' : 'forbidden'
  }
  if (status === 422 && /submitted too quickly/i.test(explanationIn(answer))) return 'rate_limited'
  if (status === 401) return 'unauthorized'
  if (status === 404 || status === 410) return 'not_found'
  return status >= 400 && status < 500 && status !== 408 ? 'rejected' : 'unavailable'
}
