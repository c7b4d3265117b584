import {once} from 'node:events'
import {get} from 'node:http'
import tls from 'node:tls'
import {expect, jest, test} from '@jest/globals'
import {RoutingAgent, type RoutedRequest} from '../../src/net/agent.js'
import {selfSigned} from '../lab/certificates.js'
import {serve} from '../lab/registry-server.js'

test("the machine's authorities are read once, and only for a server that Node's do not vouch for", async () => {
  const certificate = await selfSigned()
  const servers = await Promise.all([undefined, certificate, certificate].map(one => serve(() => ({}), one)))
  const readStore = jest.fn((store: string) => (store === 'system' ? [certificate.ca] : []))
  const {getCACertificates} = tls as {getCACertificates?: unknown}
  Object.assign(tls, {getCACertificates: readStore})
  const agent = new RoutingAgent()
  try {
    const reads: number[] = []
    for (const {url} of servers) {
      const route = {server: new URL(url), proxy: undefined}
      const options: RoutedRequest = {agent, route, dialSignal: new AbortController().signal}
      const [response] = await once(get(options), 'response')
      expect(response.statusCode).toBe(200)
      reads.push(readStore.mock.calls.filter(([store]) => store === 'system').length)
    }
    expect(reads).toEqual([0, 1, 1])
  } finally {
    Object.assign(tls, {getCACertificates})
    agent.destroy()
    await Promise.all(servers.map(server => server.stop()))
  }
})
