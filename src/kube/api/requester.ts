import {asClusterError, cancelled, ClusterError} from '../cluster.js'
import {sleep, type Clock} from '../../model/clock.js'
import {retryAfterMs} from '../../model/retry-after.js'
import {formatDuration} from '../../model/words.js'
import {onAbort} from '../../net/abort.js'
import {parseJson, readUpTo} from '../../net/body.js'
import type {HttpRequest, HttpResponse, Transport} from '../http/transport.js'
import {describeStatus, looksLikeHtml, StatusError, type Body} from './replies.js'
import {ServerClock} from './server-clock.js'
import {SilenceAlarm, SilenceError} from './silence.js'

/** One stray header must not blind us for the rest of the wait. */
const LONGEST_RETRY_AFTER_MS = 120_000
/** Covers our longest back-off and an API server's start, during which it has yet to load its roles and CRDs. */
const STARTUP_MS = 30_000
/** One of several API servers may be starting unnoticed, or a Role is being replaced. */
const PASSING_DENIAL_MS = 10_000
const ERROR_BODY_BYTES = 16 * 1024

export interface Call extends Partial<HttpRequest> {
  path: string
  /** As RBAC spells them. */
  verb: string
  resource: string
  /** From `scopeOf`; empty for what belongs to no namespace. */
  scope: string
  /** How long the body may pause, where that is longer than usual. */
  patienceMs?: number
  /** Whether an error's status is an answer like any other. */
  anyStatus?: boolean
}

export function scopeOf(namespace: string | undefined): string {
  return namespace ? `in namespace "${namespace}"` : 'across all namespaces'
}

/** `cannot list deployments.apps in namespace "web"`: how every failure of the call begins. */
export function cannot({verb, resource, scope}: Omit<Call, 'path'>): string {
  return `cannot ${verb} ${resource} ${scope}`.trimEnd()
}

/** Adds to a transport what every call needs: a deadline on silence, Retry-After, and failures as ClusterErrors. */
export class Requester {
  readonly serverClock = new ServerClock()
  /** By resource: a kind whose cache is still filling answers 429, and should hold up no other. */
  private readonly notBefore = new Map<string, number>()
  private readonly onceAllowed = new Set<string>()
  private readonly deniedSince = new Map<string, number>()
  private readonly revoked = new Set<string>()
  private lastOutage = -Infinity
  private saidStartingAt = -Infinity
  private reconnects = 0

  constructor(
    private readonly transport: Transport,
    private readonly clock: Clock
  ) {}

  /** Hands a successful answer to `read`. A plain Error from there becomes 'unreachable'. */
  async call<T>(call: Call, signal: AbortSignal, read: (response: HttpResponse) => Promise<T>): Promise<T> {
    while (!signal.aborted && this.heldOffMs(call) > 0) await sleep(this.clock, this.heldOffMs(call), signal)
    if (signal.aborted) throw cancelled()
    const request = new AbortController()
    const release = onAbort(signal, () => request.abort())
    const silence = new SilenceAlarm(this.clock, () => request.abort())
    const {reconnects} = this
    const sentAt = this.clock.now()
    let answered = false
    try {
      const response = await this.send(call, request.signal)
      answered = true
      const body = this.heard(response.body, silence, call)
      // An error may come from a proxy, with a clock of its own.
      if (response.status < 300 || response.status === 304) {
        this.serverClock.hear(response.headers, sentAt, this.clock.now())
      } else if (!call.anyStatus) throw await this.refusal(call, {...response, body})
      this.onceAllowed.add(cannot(call))
      this.deniedSince.delete(cannot(call))
      this.revoked.delete(cannot(call))
      silence.reset(call.patienceMs)
      return await read({...response, body})
    } catch (error) {
      const failure = asClusterError(error, cannot(call))
      if (!silence.rang) throw answered && request.signal.aborted ? cancelled() : failure
      // Calls that went silent together ask once, or they would cut each other's new connections.
      if (reconnects === this.reconnects) {
        this.reconnects++
        this.transport.reconnect()
      }
      // Of a server that never answered, the transport can say more: its address, and what to check.
      if (!answered) throw failure
      throw new SilenceError(`${cannot(call)}: the API server sent nothing for ${formatDuration(silence.limitMs)}`)
    } finally {
      silence.stop()
      release()
      request.abort()
    }
  }

  holdOff({resource}: Call, ms: number): void {
    const until = this.clock.now() + Math.min(ms, LONGEST_RETRY_AFTER_MS)
    if (until > (this.notBefore.get(resource) ?? 0)) this.notBefore.set(resource, until)
  }

  /** Why there was no answer, for a caller who has stopped waiting for one. */
  unanswered(): ClusterError {
    return this.transport.unanswered?.() ?? cancelled()
  }

  /** While this holds, the loss of a login, a permission or a CRD is not to be believed. */
  serverMayBeStarting(): boolean {
    return this.clock.now() - this.lastOutage < STARTUP_MS
  }

  /** What the server has just said of itself. */
  noteStarting(isStarting: boolean): void {
    this.saidStartingAt = isStarting ? this.clock.now() : -Infinity
  }

  private heldOffMs({resource}: Call): number {
    return (this.notBefore.get(resource) ?? 0) - this.clock.now()
  }

  private async send({method = 'GET', path, headers, body}: Call, signal: AbortSignal): Promise<HttpResponse> {
    try {
      return await this.transport.send({method, path, headers: {accept: 'application/json', ...headers}, body}, signal)
    } catch (error) {
      const refused = error instanceof ClusterError && error.failure === 'unauthorized'
      if (!refused && !signal.aborted) this.lastOutage = this.clock.now()
      // A server refuses OIDC tokens until it has fetched their issuer's keys.
      if (!refused || this.onceAllowed.size === 0 || !this.serverMayBeStarting()) throw error
      throw new ClusterError('unreachable', `the API server may still be starting: ${error.message}`)
    }
  }

  private async *heard(body: Body, silence: SilenceAlarm, call: Call): Body {
    try {
      for await (const chunk of body) {
        silence.reset()
        yield chunk
      }
    } catch (error) {
      throw asClusterError(error, `${cannot(call)}: the connection broke`)
    }
  }

  private async refusal(call: Call, {status, headers, body}: HttpResponse): Promise<StatusError> {
    this.holdOff(call, retryAfterMs(headers, this.clock.now()) ?? 0)
    if (status >= 500) this.lastOutage = this.clock.now()
    const text = (await readUpTo(body, ERROR_BODY_BYTES)).toString()
    const unreachable = (explanation: unknown): StatusError =>
      new StatusError('unreachable', `${cannot(call)}: ${describeStatus(status, explanation)}`, status)
    if (looksLikeHtml(text)) return unreachable('an HTML page, probably from a proxy')
    if (status !== 403) return unreachable(text.startsWith('{') ? parseJson(text)?.message : text)
    if (this.clock.now() - this.saidStartingAt < STARTUP_MS) return unreachable('the API server is still starting')
    if (this.mayBeAllowedAgain(call))
      return unreachable('it was allowed before, so the API server may still be starting')
    return new StatusError('forbidden', cannot(call), status)
  }

  private mayBeAllowedAgain(call: Call): boolean {
    const key = cannot(call)
    if (!this.onceAllowed.has(key) && !this.onceAllowed.has(cannot({...call, scope: scopeOf(undefined)}))) return false
    if (this.revoked.has(key)) return false
    const since = this.deniedSince.get(key) ?? this.clock.now()
    this.deniedSince.set(key, since)
    if (this.serverMayBeStarting() || this.clock.now() - since < PASSING_DENIAL_MS) return true
    // A later outage is no reason to doubt it again.
    this.revoked.add(key)
    return false
  }
}
