import {gzipSync} from 'node:zlib'
import {afterEach, expect, test} from '@jest/globals'
import {NetworkFault, onward, send, type WebRequest} from '../../src/net/client.js'
import {selfSigned} from '../lab/certificates.js'
import {startForwardProxy} from '../lab/forward-proxy.js'
import {serve, type Handler} from '../lab/registry-server.js'
import {until} from '../lab/until.js'

const ENVIRONMENT = process.env
const started: {stop(): Promise<void>}[] = []
afterEach(async () => {
  process.env = ENVIRONMENT
  await Promise.all(started.splice(0).map(one => one.stop()))
})

async function kept<T extends {stop(): Promise<void>}>(starting: Promise<T>): Promise<T> {
  started.push(await starting)
  return starting
}

const serving = (handler: Handler) => kept(serve(handler))

async function ask(address: string, query: Partial<WebRequest> = {}, signal = new AbortController().signal) {
  const reply = await send({url: new URL(address), authorizations: new Map(), mostBytes: 2 ** 20, ...query}, signal)
  return {status: reply.status, text: Buffer.concat(reply.chunks).toString()}
}

test('requests in a row share a connection, though each aborts its signal when it is over', async () => {
  const server = await serving(() => ({body: 'hello'}))
  for (let i = 0; i < 3; i++) {
    const over = new AbortController()
    expect(await ask(server.url, {}, over.signal)).toEqual({status: 200, text: 'hello'})
    over.abort()
  }
  expect(new Set(server.requests.map(({socket}) => socket)).size).toBe(1)
  expect(server.requests[0].headers.host).toBe(server.host)
})

test.each([
  [307, 201, ['POST']],
  [301, 301, []]
])('a write that is redirected with %d ends as %d, and never as a read', async (status, ending, methods) => {
  const moved = await serving(() => ({status: 201}))
  const server = await serving(() => ({status, headers: {location: moved.url}}))
  expect((await ask(server.url, {method: 'POST', body: '{}'})).status).toBe(ending)
  expect(moved.requests.map(({method}) => method)).toEqual(methods)
})

test('credentials follow a redirect within their origin only', async () => {
  const other = await serving(() => ({body: 'here'}))
  const server = await serving(({url}) => ({status: 301, headers: {location: url === '/' ? '/renamed' : other.url}}))
  await ask(server.url, {authorizations: new Map([[server.url, 'token secret']])})
  const sent = [...server.requests, ...other.requests].map(({headers}) => headers.authorization)
  expect(sent).toEqual(['token secret', 'token secret', undefined])
})

test.each([
  ['https://registry.example.com', 'http://registry.example.com/token'],
  ['https://registry.example.com', 'http://127.0.0.1/token'],
  ['http://127.0.0.1', 'http://tokens.example.com'],
  ['http://github.example.com', 'http://other.example.com'],
  ['https://registry.example.com', 'file:///token']
])('%s cannot send us on to %s', (from, to) => expect(() => onward(new URL(from), to)).toThrow('not HTTPS'))

test('a server on plain HTTP may send us on to itself', () => {
  expect(onward(new URL('http://github.example.com/a'), '/b').href).toBe('http://github.example.com/b')
})

test('the limit counts gunzipped bytes', async () => {
  const server = await serving(() => ({body: gzipSync(Buffer.alloc(2 ** 21)), headers: {'content-encoding': 'gzip'}}))
  await expect(ask(server.url)).rejects.toThrow('more than the limit of 1 MiB')
})

test('a refusal stands though its body is damaged', async () => {
  const server = await serving(() => ({status: 403, body: 'no', headers: {'content-encoding': 'gzip'}}))
  expect(await ask(server.url)).toEqual({status: 403, text: ''})
})

test('an abort ends a body that is still coming, and its connection', async () => {
  const limit = new AbortController()
  const server = await serving((_request, response) => void response.write('part', () => limit.abort()))
  await expect(ask(server.url, {}, limit.signal)).rejects.toThrow('did not answer in time')
  await until('the connection is closed', () => server.requests[0].socket.destroyed)
})

test('a certificate from an unknown authority is refused, with the way out', async () => {
  const server = await kept(serve(() => ({body: 'hello'}), await selfSigned()))
  await expect(ask(server.url)).rejects.toThrow(/not trusted.*NODE_EXTRA_CA_CERTS/)
  expect(server.requests).toEqual([])
})

// Loopback is never proxied. The proxy takes any name there, and this one can never resolve without it.
const PROXIED = 'server.invalid'

test.each(['http', 'socks5'] as const)('goes through a %s proxy, with its login', async scheme => {
  const server = await serving(() => ({body: 'hello'}))
  const proxy = await kept(startForwardProxy({scheme, login: 'user:p@ss'}))
  process.env = {HTTP_PROXY: proxy.url.replace('//', '//user:p%40ss@')}
  expect((await ask(`http://${PROXIED}:${server.port}`)).text).toBe('hello')
  expect((await ask(server.url)).text).toBe('hello')
  expect(proxy.tunnels).toEqual([`${PROXIED}:${server.port}`])
})

test('names the proxy that refuses, without its password', async () => {
  const proxy = await kept(startForwardProxy({login: 'user:right'}))
  process.env = {HTTPS_PROXY: proxy.url.replace('//', '//user:wrong@')}
  await expect(ask(`https://${PROXIED}`)).rejects.toThrow(
    `${PROXIED} could not be reached through the proxy ${new URL(proxy.url).host}: it answered 407`
  )
})

test('an abort ends the wait for a silent proxy', async () => {
  const limit = new AbortController()
  const proxy = await serving(() => undefined)
  proxy.server.on('connect', (_request, socket) => {
    socket.resume().on('end', () => socket.destroy())
    limit.abort()
  })
  process.env = {HTTPS_PROXY: proxy.url}
  await expect(ask(`https://${PROXIED}`, {}, limit.signal)).rejects.toBeInstanceOf(NetworkFault)
})

test('a proxy variable that is no address is not gone around', async () => {
  process.env = {HTTPS_PROXY: 'ftp://127.0.0.1'}
  await expect(ask(`https://${PROXIED}`)).rejects.toMatchObject({
    verdict: 'usage',
    message: expect.stringContaining('HTTPS_PROXY variable is not a proxy address')
  })
})
