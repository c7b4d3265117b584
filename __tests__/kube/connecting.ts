// What the tests of kubeconfigs, credentials and transport share.
import {afterEach} from '@jest/globals'
import {once} from 'node:events'
import {mkdirSync, rmSync, writeFileSync} from 'node:fs'
import {createServer as createHttpServer} from 'node:http'
import {createSecureServer, type SecureServerOptions, type ServerHttp2Session} from 'node:http2'
import {createServer as createHttpsServer} from 'node:https'
import type {AddressInfo, Server, Socket} from 'node:net'
import {dirname, join} from 'node:path'
import type {HttpResponse, Transport} from '../../src/kube/http/transport.js'
import {Secrets} from '../../src/model/secrets.js'
import {createAuthority} from '../lab/certificates.js'
import {scratchFolder} from '../lab/paths.js'
import {VirtualClock} from '../lab/virtual-clock.js'

export const authority = await createAuthority()
export const serving = await authority.server(['127.0.0.1', 'api.example.com'])

const cleanUps: (() => unknown)[] = []
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp()
})

export function afterTest(cleanUp: () => unknown): void {
  cleanUps.push(cleanUp)
}

export const base64 = (text: string | Buffer) => Buffer.from(text).toString('base64')
export const never = () => new AbortController().signal

/** A folder that lasts for one test, with a function that writes into it and returns the path. */
export function scratch() {
  const folder = scratchFolder('connect')
  afterTest(() => rmSync(folder, {recursive: true, force: true}))
  function write(name: string, content: string | Buffer) {
    const path = join(folder, name)
    mkdirSync(dirname(path), {recursive: true})
    writeFileSync(path, content, {mode: 0o700})
    return path
  }
  return {folder, write}
}

export function surroundingsWith(env: Record<string, string | undefined> = {}) {
  const masked: string[] = []
  const warnings: string[] = []
  const secrets = new Secrets(secret => masked.push(secret))
  const warn = (message: string) => void warnings.push(message)
  return {env: {PATH: process.env.PATH, ...env}, clock: new VirtualClock(Date.now()), secrets, warn, masked, warnings}
}

export function access(kubeconfig: string, rest = {}) {
  return {installations: [], kubeconfig, context: '', oidcAudience: '', ...rest}
}

/** One context, `lab`, as JSON. */
export function kubeconfigOf(cluster: object, user: object = {}): string {
  return JSON.stringify({
    'current-context': 'lab',
    contexts: [{name: 'lab', context: {cluster: 'lab', user: 'ci'}}],
    clusters: [{name: 'lab', cluster}],
    users: [{name: 'ci', user}]
  })
}

export function execCredential(status: object): string {
  return JSON.stringify({apiVersion: 'client.authentication.k8s.io/v1', kind: 'ExecCredential', status})
}

export function execUser(command: string, rest = {}) {
  return {exec: {apiVersion: 'client.authentication.k8s.io/v1', interactiveMode: 'Never', command, ...rest}}
}

export async function listen(server: Server) {
  const sockets: Socket[] = []
  server.on('connection', socket => sockets.push(socket.on('error', () => {})))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  afterTest(() => {
    sockets.forEach(socket => socket.destroy())
    server.close()
  })
  return {port: (server.address() as AddressInfo).port, sockets}
}

export type Protocol = 'h2' | 'http/1.1' | 'plain'

/** A server that notes each request, with the name in its client certificate. */
export async function serve(
  protocol: Protocol,
  handle: (request: any, response: any) => unknown = (_request, response) => response.end('ok'),
  options: SecureServerOptions = {}
) {
  const requests: {url: string; headers: any; user: string | undefined}[] = []
  const sessions: ServerHttp2Session[] = []
  const listener = (request: any, response: any) => {
    requests.push({url: request.url, headers: request.headers, user: request.socket.getPeerCertificate?.().subject?.CN})
    handle(request, response)
  }
  const tls = {...serving, ca: authority.cert, requestCert: true, rejectUnauthorized: false, ...options}
  const server = {
    h2: () => createSecureServer(tls, listener).on('session', session => sessions.push(session)),
    'http/1.1': () => createHttpsServer(tls, listener),
    plain: () => createHttpServer(listener)
  }[protocol]()
  const {port, sockets} = await listen(server)
  const url = `${protocol === 'plain' ? 'http' : 'https'}://127.0.0.1:${port}`
  const cluster = {server: url, 'certificate-authority-data': base64(authority.cert)}
  return {url, port, sockets, sessions, requests, cluster}
}

export async function textOf({body}: HttpResponse): Promise<string> {
  const chunks = []
  for await (const chunk of body) chunks.push(chunk)
  return Buffer.concat(chunks).toString()
}

export async function get(transport: Transport, path = '/', signal = never()): Promise<string> {
  return textOf(await transport.send({method: 'GET', path}, signal))
}

export function thrownBy(work: () => unknown): any {
  try {
    work()
  } catch (error) {
    return error
  }
  throw new Error('nothing was thrown')
}
