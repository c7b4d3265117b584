import {once} from 'node:events'
import {request, type IncomingMessage} from 'node:http'
import {connect, type Socket} from 'node:net'
import {unescape} from 'node:querystring'
import {SocksClient} from 'socks'
import {onAbort, unlessAborted} from './abort.js'
import {basicAuth} from './basic-auth.js'
import {addressOf, hostOf, portOf, type Route} from './route.js'
import type {TlsClient} from './tls.js'

// Keeps a NAT gateway from forgetting a connection on which only quiet watches are open.
const TCP_KEEPALIVE_MS = 30_000
// Node gives each address of a host 250 ms by default, which a server on another continent can miss.
const ADDRESS_ATTEMPT_MS = 2_000

/** The way to the proxy failed, or the proxy would not open a tunnel and answered with a status. */
export class ProxyFault extends Error {
  constructor(
    cause: unknown,
    readonly status?: number
  ) {
    super('the proxy failed', {cause})
  }
}

/** A socket to the server, through the proxy if there is one, with TLS established unless it is plain HTTP. */
export async function dial({server, proxy}: Route, tls: TlsClient, signal: AbortSignal): Promise<Socket> {
  const firstHop = proxy ?? server
  const tcp = connect({
    host: hostOf(firstHop),
    port: portOf(firstHop),
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: TCP_KEEPALIVE_MS,
    autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS
  })
  const forget = onAbort(signal, () => tcp.destroy())
  try {
    const opening = proxy ? tunnel(tcp, proxy, server, tls) : ready(tcp, 'connect')
    const secured = opening.then(socket =>
      server.protocol === 'https:' ? ready(tls.toServer(socket, hostOf(server)), 'secureConnect') : socket
    )
    return await unlessAborted(secured, signal, () => new Error('the connection was given up'))
  } catch (error) {
    tcp.destroy()
    throw error
  } finally {
    forget()
  }
}

async function ready(socket: Socket, event: 'connect' | 'secureConnect'): Promise<Socket> {
  // Whoever uses the socket later hears of its errors by other means; unheard, one would end the process.
  socket.on('error', () => undefined)
  await once(socket, event)
  return socket
}

async function tunnel(tcp: Socket, proxy: URL, server: URL, tls: TlsClient): Promise<Socket> {
  try {
    let socket = await ready(tcp, 'connect')
    if (proxy.protocol.startsWith('socks')) return await socksTunnel(socket, proxy, server)
    if (proxy.protocol === 'https:') socket = await ready(tls.toProxy(socket, hostOf(proxy)), 'secureConnect')
    return await httpTunnel(socket, proxy, server)
  } catch (error) {
    throw error instanceof ProxyFault ? error : new ProxyFault(error)
  }
}

async function httpTunnel(socket: Socket, proxy: URL, server: URL): Promise<Socket> {
  const headers: Record<string, string> = {host: addressOf(server), connection: 'keep-alive'}
  if (proxy.username || proxy.password) {
    headers['proxy-authorization'] = `Basic ${basicAuth(unescape(proxy.username), unescape(proxy.password))}`
  }
  const asking = request({method: 'CONNECT', path: addressOf(server), headers, createConnection: () => socket})
  const [{statusCode = 0}] = (await once(asking.end(), 'connect')) as [IncomingMessage]
  if (statusCode < 200 || statusCode > 299) throw new ProxyFault(undefined, statusCode)
  return socket
}

async function socksTunnel(socket: Socket, proxy: URL, server: URL): Promise<Socket> {
  const login = {userId: unescape(proxy.username), password: unescape(proxy.password)}
  await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    proxy: {type: 5, host: hostOf(proxy), port: portOf(proxy), ...login},
    destination: {host: hostOf(server), port: portOf(server)}
  })
  // The library resumes the socket a turn later; by then its next reader must not have begun.
  await new Promise(setImmediate)
  return socket
}
