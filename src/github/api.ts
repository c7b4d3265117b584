import {within, type Clock} from '../model/clock.js'
import {messageOf} from '../model/errors.js'
import {asRecord} from '../model/json.js'
import type {WorkflowRun} from '../model/workflow-run.js'
import {explanationIn, GitHubError, kindOf, type FailureKind} from './errors.js'
import {RateLimit} from './rate-limit.js'
import {fitLine} from './text.js'
import {octokitTransport, type Call, type Reply, type Transport} from './transport.js'

// GitHub itself gives up on a request after ten seconds.
const REQUEST_TIMEOUT_MS = 10_000
const PAGE_SIZE = 100
// More than any poll reads, and few enough not to hoard a long listing.
const MOST_REMEMBERED_REPLIES = 64
const LONGEST_MESSAGE = 200

export interface GitHubOptions {
  run: WorkflowRun
  /** Empty to ask anonymously. */
  token: string
  clock: Clock
  /** Replaces the network, for tests on a virtual clock. */
  transport?: Transport
}

export function createGitHub(options: GitHubOptions): GitHub {
  return new GitHub(options)
}

/**
 * The REST API. A path is below the run's repository, unless it starts with a slash. Nothing is retried, and while a
 * rate limit lasts every call fails at once. Every failure, an aborted signal included, is a `GitHubError`.
 */
export class GitHub {
  readonly clock: Clock
  readonly rateLimit: RateLimit
  readonly hasToken: boolean
  readonly #token: string
  private readonly repository: string
  private readonly transport: Transport
  private readonly remembered = new Map<string, Reply>()

  constructor({run, token, clock, transport}: GitHubOptions) {
    this.clock = clock
    this.rateLimit = new RateLimit(clock)
    this.#token = token.trim()
    this.hasToken = this.#token !== ''
    this.repository = run.repository
    this.transport = transport ?? octokitTransport(run.apiUrl, this.#token)
  }

  /** Conditional: an unchanged answer costs nothing of the rate limit. */
  async get<T>(path: string, signal?: AbortSignal): Promise<T> {
    return (await this.read(path, signal)).data as T
  }

  /** The pages of a listing, each read when asked for. `field` names the list where the answer wraps it. */
  async *pages<T>(path: string, signal?: AbortSignal, field?: string): AsyncGenerator<T[]> {
    for (let page = 1; ; page++) {
      const query = `${path.includes('?') ? '&' : '?'}per_page=${PAGE_SIZE}&page=${page}`
      const {data, headers, status} = await this.read(path + query, signal)
      const items = field ? asRecord(data)[field] : data
      if (!Array.isArray(items)) throw this.failure('unavailable', status, 'GitHub answered without the expected list')
      yield items as T[]
      // A full page that is unchanged, and so remembered with its old links, may have gained a successor.
      const mayHaveGrown = status === 304 && items.length === PAGE_SIZE
      if (!mayHaveGrown && !String(headers.link).includes('rel="next"')) return
    }
  }

  async list<T>(path: string, signal?: AbortSignal, field?: string): Promise<T[]> {
    const all: T[] = []
    for await (const page of this.pages<T>(path, signal, field)) all.push(...page)
    return all
  }

  /** After an `unavailable` failure the write may or may not have been made. */
  async send<T>(method: Exclude<Call['method'], 'GET'>, path: string, body?: object, signal?: AbortSignal): Promise<T> {
    return (await this.exchange({method, path, headers: {}, body}, signal)).data as T
  }

  private async read(path: string, signal?: AbortSignal): Promise<Reply> {
    const known = this.remembered.get(path)
    const headers: Call['headers'] = known ? {'if-none-match': String(known.headers.etag)} : {}
    const fresh = await this.exchange({method: 'GET', path, headers}, signal)
    const reply = known && fresh.status === 304 ? {...known, status: 304} : fresh
    this.remembered.delete(path)
    if (reply.headers.etag) this.remembered.set(path, reply)
    const [leastRecent] = this.remembered.keys()
    if (leastRecent && this.remembered.size > MOST_REMEMBERED_REPLIES) this.remembered.delete(leastRecent)
    return reply
  }

  private async exchange(call: Call, signal?: AbortSignal): Promise<Reply> {
    if (!this.repository) throw this.failure('not_found', 0, 'no repository is known: GITHUB_REPOSITORY is not set')
    if (this.rateLimit.remainingMs > 0) throw this.rateLimit.refusal(0)
    const path = call.path.startsWith('/') ? call.path : `/repos/${encodePath(this.repository)}/${call.path}`
    const reply = await this.transmit({...call, path}, signal)
    const {status, data} = reply
    const readable = status >= 200 && status < 300 && typeof data === 'object' && data !== null
    const succeeded = readable || status === 204 || (status === 304 && 'if-none-match' in call.headers)
    const kind = succeeded ? undefined : kindOf(reply)
    this.rateLimit.observe(reply, kind === 'rate_limited')
    if (!kind) return reply
    if (kind === 'rate_limited') throw this.rateLimit.refusal(status)
    const explanation = status < 300 ? 'the body is not JSON' : explanationIn(reply)
    throw this.failure(kind, status, `GitHub answered ${status}${explanation && `: ${explanation}`}`)
  }

  private transmit(call: Call, parent?: AbortSignal): Promise<Reply> {
    return within(this.clock, REQUEST_TIMEOUT_MS, parent, async signal => {
      try {
        signal.throwIfAborted()
        return await this.transport(call, signal)
      } catch (error) {
        const problem = signal.aborted ? 'did not answer in time' : `could not be reached: ${messageOf(error)}`
        throw this.failure('unavailable', 0, `GitHub ${problem}`)
      }
    })
  }

  private failure(kind: FailureKind, status: number, message: string): GitHubError {
    const redacted = this.hasToken ? message.replaceAll(this.#token, '***') : message
    return new GitHubError(kind, status, fitLine(redacted, LONGEST_MESSAGE))
  }
}

/** Encodes a name that may hold slashes, such as a tag's. */
export function encodePath(name: string): string {
  return name.split('/').map(encodeURIComponent).join('/')
}
