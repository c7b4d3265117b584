// A proxy on loopback that speaks CONNECT or SOCKS5. Whatever host is asked for, it connects to that port on loopback.
import {once} from 'node:events'
import {createServer as createHttpServer, type IncomingMessage} from 'node:http'
import {createServer as createHttpsServer} from 'node:https'
import {connect, createServer, type AddressInfo, type Server, type Socket} from 'node:net'
import type {KeyAndCertificate} from './certificates.js'

export interface ForwardProxyOptions {
  scheme?: 'http' | 'https' | 'socks5'
  /** Needed for `https`. */
  tls?: KeyAndCertificate
  /** `user:password`, which clients must then present. */
  login?: string
}

export interface ForwardProxy {
  /** Without the login. */
  url: string
  /** The `host:port` of each tunnel that was opened. */
  tunnels: string[]
  stop(): Promise<void>
}

type Open = (client: Socket, target: string, greeting: string | Buffer) => void

export async function startForwardProxy({
  scheme = 'http',
  tls,
  login
}: ForwardProxyOptions = {}): Promise<ForwardProxy> {
  const sockets = new Set<Socket>()
  const tunnels: string[] = []
  const track = (socket: Socket) => {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)))
    return socket
  }
  const open: Open = (client, target, greeting) => {
    tunnels.push(target)
    const upstream = track(connect(Number(target.split(':').at(-1)), '127.0.0.1'))
    upstream.on('connect', () => {
      client.write(greeting)
      client.pipe(upstream).pipe(client)
    })
    upstream.on('close', () => client.end())
    client.on('error', () => {}).on('close', () => upstream.destroy())
  }

  const server: Server =
    scheme === 'socks5'
      ? createServer(client => void serveSocks(client, login, open).catch(() => client.destroy()))
      : (tls ? createHttpsServer(tls) : createHttpServer()).on('connect', (request, client) =>
          serveConnect(request, client as Socket, login, open)
        )
  await once(server.on('connection', track).listen(0, '127.0.0.1'), 'listening')
  return {
    url: `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    tunnels,
    async stop() {
      sockets.forEach(socket => socket.destroy())
      await once(server.close(), 'close')
    }
  }
}

function serveConnect(request: IncomingMessage, client: Socket, login: string | undefined, open: Open): void {
  if (login && request.headers['proxy-authorization'] !== `Basic ${Buffer.from(login).toString('base64')}`) {
    client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n')
  } else {
    open(client, request.url ?? '', 'HTTP/1.1 200 Connection established\r\n\r\n')
  }
}

// RFC 1928 and 1929. A client waits for each answer, so each message arrives by itself.
async function serveSocks(client: Socket, login: string | undefined, open: Open): Promise<void> {
  const next = async (): Promise<Buffer> => (await once(client, 'data'))[0]
  await next()
  client.write(Buffer.from([5, login ? 2 : 0]))
  if (login) {
    const message = await next()
    const userEnd = 2 + message[1]
    if (`${message.subarray(2, userEnd)}:${message.subarray(userEnd + 1)}` !== login) {
      return void client.end(Buffer.from([1, 1]))
    }
    client.write(Buffer.from([1, 0]))
  }
  const request = await next()
  const host = request[3] === 1 ? request.subarray(4, 8).join('.') : request.subarray(5, -2).toString()
  open(client, `${host}:${request.readUInt16BE(request.length - 2)}`, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
}
