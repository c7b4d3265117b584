import {once} from 'node:events'
import {createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse} from 'node:http'
import {createServer as createHttpsServer} from 'node:https'
import type {AddressInfo} from 'node:net'
import type {KeyAndCertificate} from './certificates.js'

export interface Served {
  status?: number
  headers?: OutgoingHttpHeaders
  /** An object is sent as JSON. */
  body?: string | Buffer | object
}

/** Returning nothing leaves the response to the handler. */
export type Handler = (request: IncomingMessage, response: ServerResponse) => Served | undefined

/** A web server on loopback, to play a chart repository, a token service or a registry that misbehaves. */
export async function serve(handler: Handler, tls?: KeyAndCertificate) {
  const requests: IncomingMessage[] = []
  const server = (tls ? createHttpsServer(tls) : createServer()).on('request', (request, response) => {
    requests.push(request)
    const served = handler(request, response)
    if (!served) return
    const {status = 200, headers, body = ''} = served
    response.writeHead(status, headers)
    response.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const {port} = server.address() as AddressInfo
  return {
    server,
    port,
    host: `127.0.0.1:${port}`,
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`,
    requests,
    async stop() {
      const closed = new Promise(resolve => server.close(resolve))
      server.closeAllConnections()
      await closed
    }
  }
}
