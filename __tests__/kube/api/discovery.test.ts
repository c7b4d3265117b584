import {catalog, failing, failure, GADGETS, page, setUp, WIDGETS} from './fixtures.js'

const paths = (requests: {path: string}[]) => requests.map(({path}) => path.split('?')[0])

test('one request finds the version of each resource, and is not repeated', async () => {
  const served = catalog({v1beta1: ['widgets', 'gadgets'], v1: ['widgets']})
  const {names, transport} = setUp({discovery: [served], list: [page([])]})
  await Promise.all([names(WIDGETS), names(GADGETS)])
  await names(WIDGETS)
  expect(paths(transport.requests)).toEqual([
    '/apis',
    '/apis/example.com/v1/widgets',
    '/apis/example.com/v1beta1/gadgets',
    '/apis/example.com/v1/widgets'
  ])
})

test('absent kinds cost no list, and share one conditional request each time', async () => {
  const {names, transport} = setUp({discovery: [catalog({}), {status: 304}]})
  for (let round = 0; round < 2; round++) expect(await Promise.all([names(WIDGETS), names(GADGETS)])).toEqual([[], []])
  expect(transport.requests.map(({path, headers}) => [path, headers?.['if-none-match']])).toEqual([
    ['/apis', undefined],
    ['/apis', '"abc"']
  ])
})

test('a list does not take "absent" from a request sent before it was asked', async () => {
  const {names, follow, transport} = setUp({
    discovery: [{open: true}, catalog({v1: ['widgets']})],
    list: [page(['a'])]
  })
  await follow(GADGETS)
  const listed = names(WIDGETS)
  transport.requests[0].stream.push(JSON.stringify(catalog({}).body))
  transport.requests[0].stream.end()
  expect(await listed).toEqual(['a'])
})

test('a follow of an absent kind is quiet until a list finds the kind', async () => {
  const {names, follow, clock, transport} = setUp({
    discovery: [catalog({}), {status: 304}, catalog({v1: ['widgets']})],
    list: [page(['a'])]
  })
  const heard = await follow(WIDGETS)
  await names(WIDGETS)
  await clock.advance(600_000)
  expect([heard, transport.requests.length]).toEqual([['replaced'], 2])
  await names(WIDGETS)
  expect([heard, transport.of('watch').length]).toEqual([['replaced', 'replaced a'], 1])
})

test.each([
  ['a server error', failure(503), 'unreachable', 'HTTP 503'],
  ['a 404', failure(404), 'unreachable', 'HTTP 404'],
  ['a 403', failure(403), 'forbidden', 'cannot get /apis'],
  ['some other JSON', {body: {ok: true}}, 'unreachable', 'discovery document'],
  ['a misshapen document', {body: {kind: 'APIGroupDiscoveryList', items: 1}}, 'unreachable', 'discovery document'],
  ['a stale group', catalog({v1: []}, 'Stale'), 'unreachable', 'example.com/v1 serves: its discovery is stale'],
  ['an unreadable version', catalog({v9: ['widgets']}), 'refused', 'only as v9, and rollout-wait reads v1, v1beta1']
])('%s is not "absent", and is not remembered', async (_name, reply, kind, text) => {
  const {names} = setUp({discovery: [reply, catalog({v1: ['widgets']})], list: [page(['a'])]})
  await expect(names(WIDGETS)).rejects.toMatchObject(failing(kind, text))
  expect(await names(WIDGETS)).toEqual(['a'])
})

test.each([
  ['moved to another version', catalog({v1: ['widgets']}), ['a']],
  ['removed', catalog({}), []]
])('a 404 finds a CRD that was %s', async (_name, now, expected) => {
  const {names} = setUp({discovery: [catalog({v1beta1: ['widgets']}), now], list: [failure(404), page(['a'])]})
  expect(await names(WIDGETS)).toEqual(expected)
})

test('a CRD that a restarting server has yet to load is not "absent"', async () => {
  const {names} = setUp({discovery: [catalog({v1: ['widgets']}), catalog({})], list: [failure(503), failure(404)]})
  await expect(names(WIDGETS)).rejects.toMatchObject(failing('unreachable', 'HTTP 503'))
  await expect(names(WIDGETS)).rejects.toMatchObject(failing('unreachable', 'may still be starting'))
})

test("one caller's abort leaves the shared request to the others", async () => {
  const {cluster, clock, transport, signal} = setUp({discovery: [{open: true}], list: [page(['a'])]})
  const impatient = new AbortController()
  const [first, second] = [impatient.signal, signal].map(each => cluster.list({resource: WIDGETS}, each))
  await clock.advance(1)
  impatient.abort()
  await expect(first).rejects.toMatchObject(failing('unreachable', 'cancelled'))
  transport.requests[0].stream.push(JSON.stringify(catalog({v1: ['widgets']}).body))
  transport.requests[0].stream.end()
  expect(await second).toHaveLength(1)
})

describe('on a server without aggregated discovery', () => {
  const groups = ['example.com', 'other.example.com'].map(name => ({
    name,
    versions: [{version: 'v1'}, {version: 'v1beta1'}]
  }))
  const serving = (name: string) => ({body: {kind: 'APIResourceList', resources: [{name}]}})
  const root = {body: {kind: 'APIGroupList', groups}}

  test('asks once for each version of the groups in use', async () => {
    const {names, transport} = setUp({discovery: [root, serving('widgets'), serving('gadgets')], list: [page(['a'])]})
    expect(await Promise.all([names(WIDGETS), names(GADGETS)])).toEqual([['a'], ['a']])
    expect(paths(transport.of('discovery'))).toEqual(['/apis', '/apis/example.com/v1', '/apis/example.com/v1beta1'])
  })

  test('a version that cannot be read is not "absent"', async () => {
    const {names} = setUp({discovery: [root, serving('widgets'), failure(503)]})
    await expect(names(GADGETS)).rejects.toMatchObject(failing('unreachable', 'HTTP 503'))
  })
})
