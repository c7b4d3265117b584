// A transport that reaches the embedded API in-process, on the virtual clock, through any weather.
import {ClusterError} from '../../src/kube/cluster.js'
import {onAbort} from '../../src/net/abort.js'
import type {HttpRequest, HttpResponse, Transport} from '../../src/kube/http/transport.js'
import {sleep, type Clock} from '../../src/model/clock.js'
import {Stream} from '../kube/api/fixtures.js'
import type {EmbeddedApi} from '../lab/embedded/api.js'
import {parseCall, type Call} from '../lab/embedded/call.js'
import type {ApiReply} from '../lab/embedded/replies.js'
import {LAST_WORDS} from '../lab/fault-proxy-faults.js'

export type Cut = 'reset' | 'cut' | 'drop' | 'gone-event'

/** What happens to one request. */
export interface Trip {
  /** Until it is served; Infinity loses it. */
  upMs?: number
  /** From then until the reply arrives. */
  downMs?: number
  /** It is never served: the connection is reset, or something on the way answers. */
  instead?: 'reset' | ApiReply
  /** Asked for each event of a watch. Events keep their order. */
  lagMs?: () => number
  /** Ends a watch, and loses the events that are on their way. */
  cut?: {afterMs: number; how: Cut}
}

export type Weather = (call: Call) => Trip | undefined | false

export class Network implements Transport {
  weather: Weather = () => undefined
  readonly sent: (Call & {at: number})[] = []
  /** Requests and events that are on their way. */
  inFlight = 0
  lastFaultAt = -Infinity
  closed = false
  /** How far the server's clock is ahead of the runner's. Without it, replies have no `Date`. */
  aheadMs?: number

  constructor(
    private readonly api: EmbeddedApi,
    private readonly clock: Clock,
    public token = api.token
  ) {}

  async send({method, path, headers, body}: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    const request = {method, url: path, body, headers: {...headers, authorization: `Bearer ${this.token}`}}
    const call = parseCall(request)
    this.sent.push({...call, at: this.clock.now()})
    const trip = this.weather(call) || {}
    await this.travel(trip.upMs, signal)
    if (trip.instead) this.lastFaultAt = this.clock.now()
    if (trip.instead === 'reset') throw new ClusterError('unreachable', 'the connection was reset')
    const reply = trip.instead ?? this.api.handle(request)
    const date = this.aheadMs === undefined ? undefined : new Date(this.clock.now() + this.aheadMs).toUTCString()
    const stream = new Stream()
    onAbort(signal, () => stream.push(new Error('aborted')))
    if (reply.stream) this.relay(reply.stream, stream, trip, signal)
    else {
      stream.push(reply.body)
      stream.end()
    }
    await this.travel(trip.downMs, signal)
    if (reply.status === 401) throw new ClusterError('unauthorized', 'the token was refused')
    return {status: reply.status, headers: {...reply.headers, date}, body: stream}
  }

  reconnect(): void {}

  close(): void {
    this.closed = true
  }

  private async travel(ms = 0, signal: AbortSignal): Promise<void> {
    this.inFlight++
    if (ms > 0) await sleep(this.clock, ms, signal)
    this.inFlight--
    if (signal.aborted) throw new ClusterError('unreachable', 'no answer came in time')
  }

  private relay(open: NonNullable<ApiReply['stream']>, stream: Stream, {lagMs, cut}: Trip, signal: AbortSignal): void {
    const timers = new Set<() => void>()
    let lastDue = 0
    const later = (deliver: () => void) => {
      lastDue = Math.max(lastDue, this.clock.now() + (lagMs?.() ?? 0))
      const cancel = this.clock.after(lastDue - this.clock.now(), () => {
        timers.delete(cancel)
        this.inFlight--
        deliver()
      })
      timers.add(cancel)
      this.inFlight++
    }
    const leave = open({write: line => later(() => stream.push(line)), end: () => later(() => stream.end())})
    const stop = () => {
      leave()
      spare?.()
      for (const cancel of timers) cancel()
      this.inFlight -= timers.size
      timers.clear()
    }
    const spare =
      cut &&
      this.clock.after(cut.afterMs, () => {
        stop()
        this.lastFaultAt = this.clock.now()
        stream.push(LAST_WORDS[cut.how] ?? '')
        if (cut.how === 'reset' || cut.how === 'cut') stream.push(new Error('the connection was reset'))
        else stream.end()
      })
    onAbort(signal, stop)
  }
}
