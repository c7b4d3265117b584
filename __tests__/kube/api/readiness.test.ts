import {expect, test} from '@jest/globals'
import {catalog, DEPLOYMENTS, failing, failure, page, setUp, WIDGETS, type Reply} from './fixtures.js'

const NO_CRDS: Reply = {body: {kind: 'APIGroupDiscoveryList', items: [{metadata: {name: 'networking.k8s.io'}}]}}
const lacking = (check: string): Reply => ({status: 500, body: `[+]ping ok\n[-]${check} failed: reason withheld\n`})
const STARTING = lacking('poststarthook/crd-informer-synced')

function server(discovery: Reply[], readyz: Reply | 'never', list = [page(['a'])]) {
  const setting = setUp({discovery, list})
  setting.transport.readyz.reply = readyz
  return setting
}

test.each<[string, Reply, Reply | 'never', number]>([
  ['is ready', NO_CRDS, {body: 'ok'}, 0],
  ['is unready for another reason than its start', NO_CRDS, lacking('etcd'), 0],
  ['forbids /readyz, and lists other CRDs', catalog({}), failure(403), 0],
  ['never answers /readyz, and lists other CRDs', catalog({}), 'never', 2],
  ['forbids /readyz, and lists no CRD', NO_CRDS, failure(403), 10],
  ['has a page of its proxy for /readyz, and lists no CRD', NO_CRDS, {body: '<html>'}, 10],
  ['fails /readyz without a reason', catalog({}), failure(503), 30],
  ['is starting', catalog({}), STARTING, Infinity]
])('how soon a kind is absent from a server that %s', async (_name, discovery, readyz, seconds) => {
  const {names, clock} = server([discovery], readyz)
  const began = clock.now()
  const isAbsent = () => names(WIDGETS).then(Boolean, () => false)
  while (!(await isAbsent()) && clock.now() - began < 60_000) await clock.advance(1_000)
  expect((clock.now() - began) / 1_000).toBe(Math.min(seconds, 60))
})

test('a kind that is served does not wait for the word on readiness', async () => {
  const {names, clock} = server([catalog({v1: ['widgets']})], 'never')
  const began = clock.now()
  expect([await names(WIDGETS), clock.now()]).toEqual([['a'], began])
})

test('a ready server is asked again only once its catalog changes', async () => {
  const {names, transport} = server([catalog({}), {status: 304}, NO_CRDS], {body: 'ok'})
  await names(WIDGETS)
  await names(WIDGETS)
  expect(transport.readyz.asked).toBe(1)
  transport.readyz.reply = STARTING
  await expect(names(WIDGETS)).rejects.toMatchObject(failing('unreachable', 'is still starting'))
})

test('a kind that is not built in is not said to be unserved by a server that is starting', async () => {
  const {cluster, clock, signal} = server([NO_CRDS], STARTING)
  const found = clock.run(cluster.discover({group: 'example.com', kind: 'Widget'}, signal))
  await expect(found).rejects.toMatchObject(failing('unreachable', 'is still starting'))
})

test('a server that is starting forbids nothing for good', async () => {
  const {names, transport} = server([failure(403)], STARTING, [failure(403)])
  await expect(names(WIDGETS)).rejects.toMatchObject({failure: 'unreachable'})
  await expect(names(DEPLOYMENTS)).rejects.toMatchObject({failure: 'unreachable'})
  transport.readyz.reply = {body: 'ok'}
  // This refusal may overtake the word that the server is ready.
  await expect(names(WIDGETS)).rejects.toThrow('cannot get /apis')
  await expect(names(WIDGETS)).rejects.toMatchObject({failure: 'forbidden'})
  await expect(names(DEPLOYMENTS)).rejects.toMatchObject({failure: 'forbidden'})
})

test('one that forbids even /readyz gets a moment to load its roles', async () => {
  const {names, clock} = server([failure(403)], failure(403))
  await expect(names(WIDGETS)).rejects.toMatchObject(failing('unreachable', 'cannot get /apis'))
  await clock.advance(3_000)
  await expect(names(WIDGETS)).rejects.toMatchObject(failing('forbidden', 'cannot get /apis'))
})

test('a right that has been found revoked is not doubted again after an outage', async () => {
  const {names, clock} = setUp({list: [page([]), failure(403), failure(403), failure(503), failure(403)]})
  await names(DEPLOYMENTS)
  const failures = []
  for (let tries = 0; tries < 4; tries++) {
    failures.push(await names(DEPLOYMENTS).catch(error => error.failure))
    await clock.advance(10_000)
  }
  expect(failures).toEqual(['unreachable', 'forbidden', 'unreachable', 'forbidden'])
})
