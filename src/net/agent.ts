import {Agent, type ClientRequestArgs} from 'node:http'
import type {Socket} from 'node:net'
import type {Duplex} from 'node:stream'
import {dial, ProxyFault} from './dial.js'
import {codeOf} from './error-code.js'
import type {Route} from './route.js'
import {TlsClient} from './tls.js'

// Under the five seconds after which many servers close an idle connection, perhaps just as we use it.
const IDLE_MS = 4_000

export interface RoutedRequest extends ClientRequestArgs {
  route: Route
  /** Node does not hand `signal` on to an agent. */
  dialSignal: AbortSignal
}

/** Kept-alive HTTP/1.1 connections, opened the way a cluster's are. */
export class RoutingAgent extends Agent {
  private readonly trustingMachine = new TlsClient({}, {http2: false})
  // Reading the machine's authorities takes longer than all of a run's requests, and few servers need them.
  private tls = new TlsClient({}, {http2: false, machineStore: false})

  constructor() {
    super({keepAlive: true, timeout: IDLE_MS})
  }

  override getName({route}: RoutedRequest): string {
    return `${route.server.origin} ${route.proxy?.href ?? ''}`
  }

  override createConnection(request: RoutedRequest, done: (error: Error | null, socket: Duplex) => void): undefined {
    this.connect(request).then(socket => done(null, socket), done as (error: unknown) => void)
  }

  private async connect(request: RoutedRequest): Promise<Socket> {
    const {tls} = this
    try {
      return await dial(request.route, tls, request.dialSignal)
    } catch (error) {
      if (tls === this.trustingMachine || !isUntrusted(error instanceof ProxyFault ? error.cause : error)) throw error
      this.tls = this.trustingMachine
      return this.connect(request)
    }
  }
}

export function isUntrusted(error: unknown): boolean {
  return /CERT|SIGNATURE/.test(codeOf(error))
}
