// Puts the embedded API on a loopback socket: TLS and HTTP/2, falling back to HTTP/1.1, like a real server.
import {once} from 'node:events'
import type {ServerResponse} from 'node:http'
import {createServer} from 'node:https'
import {createSecureServer, type Http2ServerRequest, type Http2ServerResponse} from 'node:http2'
import type {AddressInfo, Socket} from 'node:net'
import {text} from 'node:stream/consumers'
import {promisify} from 'node:util'
import {gzip} from 'node:zlib'
import {createAuthority, type Authority} from '../certificates.js'
import {kubeconfigText} from '../kubeconfig.js'
import {EmbeddedApi, type EmbeddedOptions} from './api.js'

// A real server compresses from this size on, at the fastest level, and never a watch.
const GZIP_FROM_BYTES = 128 * 1024

export interface EmbeddedCluster {
  url: string
  authority: Authority
  api: EmbeddedApi
  /** By default, the admin's. */
  kubeconfig(options?: {token?: string; context?: string}): string
  /** TCP connections accepted, and bytes sent over them, so far. */
  traffic(): {connections: number; bytes: number}
  /** Cuts every connection without a goodbye. */
  dropConnections(): void
  stop(): Promise<void>
}

export interface EmbeddedServerOptions extends EmbeddedOptions {
  /** Offers HTTP/1.1 alone, as some proxies do. */
  http1Only?: boolean
}

export async function startEmbeddedCluster(options: EmbeddedServerOptions = {}): Promise<EmbeddedCluster> {
  const api = new EmbeddedApi(options)
  const authority = await createAuthority()
  const tls = await authority.server()
  const listener = (request: any, response: any) => {
    serve(api, request, response).catch(error => {
      if (!request.aborted) throw error
    })
  }
  const server = options.http1Only
    ? createServer(tls, listener)
    : createSecureServer({...tls, allowHTTP1: true}, listener)
  const sockets: Socket[] = []
  server.on('connection', socket => sockets.push(socket.setNoDelay()))
  await once(server.listen(0, '127.0.0.1'), 'listening')

  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`
  const dropConnections = () => sockets.forEach(socket => socket.destroy())
  return {
    url,
    authority,
    api,
    kubeconfig: ({token = api.token, context = 'lab'} = {}) =>
      kubeconfigText({name: context, server: url, ca: authority.cert, user: token}),
    traffic: () => ({connections: sockets.length, bytes: sockets.reduce((sum, each) => sum + each.bytesWritten, 0)}),
    dropConnections,
    async stop() {
      api.watches.endAll()
      dropConnections()
      await new Promise(resolve => server.close(resolve))
    }
  }
}

async function serve(api: EmbeddedApi, request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
  const {method, url, headers} = request
  const reply = api.handle({method, url, headers, body: method === 'GET' ? '' : await text(request)})
  if (reply.stream) {
    response.writeHead(reply.status, reply.headers)
    // Over HTTP/1.1 the head would wait for the first event.
    if (request.httpVersionMajor === 1) (response as unknown as ServerResponse).flushHeaders()
    response.on('close', reply.stream({write: line => response.write(line), end: () => response.end()}))
  } else if (reply.body.length >= GZIP_FROM_BYTES && headers['accept-encoding']?.includes('gzip')) {
    const compressed = await promisify(gzip)(reply.body, {level: 1})
    response.writeHead(reply.status, {...reply.headers, 'content-encoding': 'gzip'}).end(compressed)
  } else {
    response.writeHead(reply.status, reply.headers).end(reply.body)
  }
}
