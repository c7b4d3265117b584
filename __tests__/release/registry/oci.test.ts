import {digestOf} from '../../lab/digest.js'
import {until} from '../../lab/until.js'
import {lookOnce, lookTwice, MERGE, Scene, serving, webAt} from '../harness.js'

const manifest = (mediaType: string) => JSON.stringify({schemaVersion: 2, config: {mediaType}})
const CHART = manifest('application/vnd.cncf.helm.config.v1+json')
const LOGIN = {'registry-username': 'reader', 'registry-password': 'open-sesame'}
const BASIC = `Basic ${btoa('reader:open-sesame')}`
const challenge = (realm: string) => ({
  status: 401,
  headers: {'www-authenticate': `Basic realm="other", Bearer realm="${realm}",service=lab`}
})
const authorizations = server => server.requests.map(request => request.headers.authorization)

test('the version of a tag is then looked for in the registry', async () => {
  const registry = await serving(({url}) => (url === '/v2/a/web/manifests/1.2.3' ? {body: CHART} : {status: 404}))
  const scene = new Scene()
  scene.github.addTag('v1.2.3', MERGE)
  const {report, timeline} = await scene.start(webAt(`oci://${registry.host}/a`, {version: ''}))
  expect(report.artifacts).toEqual([
    {
      kind: 'chart',
      reference: `oci://${registry.host}/a/web:1.2.3`,
      digest: digestOf(CHART),
      state: 'available'
    }
  ])
  expect(timeline.map(span => span.activity)).toEqual(['tagging', 'publishing'])
})

test('a token is masked, reused, and renewed when it expires', async () => {
  let [valid, published] = ['first-token', false]
  const tokens = await serving(() => ({body: {access_token: valid}}))
  const registry = await serving(({headers}) => {
    if (headers.authorization !== `Bearer ${valid}`) return challenge(`${tokens.url}/token`)
    return published ? {body: CHART} : {status: 404}
  })
  const scene = new Scene()
  const outcome = scene.start(webAt(`oci://${registry.host}`, LOGIN))
  await scene.firstPause()
  ;[valid, published] = ['second-token', true]
  await scene.clock.advance(5000)

  expect((await outcome).report.verdict).toBe('available')
  expect(tokens.requests[0].url).toBe('/token?service=lab&scope=repository%3Aweb%3Apull')
  expect(authorizations(tokens)).toEqual([BASIC, BASIC])
  expect(authorizations(registry)).not.toContain(BASIC)
  expect(scene.masked).toEqual(expect.arrayContaining(['open-sesame', BASIC.slice(6), 'first-token', 'second-token']))
})

test('credentials follow no redirect to another origin, nor go to its token service', async () => {
  const tokens = await serving(() => ({body: {token: 'anonymous-token'}}))
  const mirror = await serving(({headers}) => (headers.authorization ? {body: CHART} : challenge(tokens.url)))
  const registry = await serving(({headers}) =>
    headers.authorization === BASIC ? {status: 307, headers: {location: mirror.url}} : {status: 401}
  )
  const scene = new Scene()
  const outcome = scene.start(webAt(`oci://${registry.host}`, LOGIN))

  expect((await outcome).report.verdict).toBe('available')
  expect(authorizations(mirror)).toEqual([undefined, 'Bearer anonymous-token'])
  expect(authorizations(tokens)).toEqual([undefined])
})

test('tags with build metadata are found on any page', async () => {
  const pages = {
    '/v2/web/tags/list?n=1000': {body: {tags: ['1.2.30_a']}, headers: {link: '</v2/web/tags/list?last=x>; rel="next"'}},
    '/v2/web/tags/list?last=x': {body: {tags: ['1.2.3_b']}},
    '/v2/web/manifests/1.2.30_a': {body: CHART},
    '/v2/web/manifests/1.2.3_b': {body: CHART}
  }
  const registry = await serving(({url}) => pages[url!] ?? {status: 404})
  expect((await lookOnce(webAt(`oci://${registry.host}`))).artifacts[0].reference).toMatch(/:1\.2\.3_b$/)
})

test.each([
  ['a container image', {body: manifest('application/vnd.oci.image.config.v1+json')}, 'timeout', 'container image'],
  ['a web page', {body: '<html>Sign in</html>'}, 'remote_error', 'something other than a manifest'],
  ['a server error', {status: 503}, 'remote_error', 'HTTP 503'],
  ['endless redirects', {status: 302, headers: {location: '/again'}}, 'remote_error', 'more than 5 times']
])('%s is no chart', async (_name, answer, verdict, words) => {
  const registry = await serving(() => answer)
  expect(await lookTwice(webAt(`oci://${registry.host}`))).toMatchObject({
    verdict,
    reason: expect.stringContaining(words)
  })
})

test.each([
  ['a refusal', {status: 403}, 'auth_required', 'give registry-username'],
  ['an oversized reply', {body: Buffer.alloc(5 * 2 ** 20)}, 'remote_error', 'limit of 4 MiB']
])('%s ends the wait at once, and is not "missing"', async (_name, answer, verdict, words) => {
  const registry = await serving(() => answer)
  const report = await lookOnce(webAt(`oci://${registry.host}`))
  expect(report).toMatchObject({verdict, reason: expect.stringContaining(words), artifacts: []})
})

test('Retry-After is obeyed, even past the deadline', async () => {
  const registry = await serving(() => ({status: 429, headers: {'retry-after': '120'}}))
  expect((await lookTwice(webAt(`oci://${registry.host}`))).verdict).toBe('remote_error')
  expect(registry.requests).toHaveLength(1)
})

test('a registry that stays silent is asked again', async () => {
  const registry = await serving(() => (registry.requests.length === 1 ? undefined : {body: CHART}))
  const scene = new Scene()
  const outcome = scene.start(webAt(`oci://${registry.host}`))
  await until('the request', () => registry.requests.length === 1)
  await scene.clock.advance(30_000)
  expect((await scene.firstPause()).report.reason).toContain('did not answer in time')
  await scene.clock.advance(5000)
  expect((await outcome).report.verdict).toBe('available')
})
