import {afterAll, beforeAll, describe, expect, test} from '@jest/globals'
import {pod} from '../../fixtures/pods.js'
import {deployment, statefulSet} from '../../fixtures/workloads.js'
import {fluxKinds} from '../kinds.js'
import {embeddedBackend} from '../scenario/embedded-backend.js'
import type {Backend} from '../scenario/scenario.js'
import {EmbeddedApi} from './api.js'
import {testConformance} from './conformance.js'

describe('over a socket', () => {
  let backend: Backend
  beforeAll(async () => {
    backend = await embeddedBackend({crds: fluxKinds()})
  })
  afterAll(() => backend.stop())

  testConformance(() => backend)
})

describe('in-process', () => {
  const DEPLOYMENTS = '/apis/apps/v1/deployments'

  function setUp() {
    const api = new EmbeddedApi()
    const get = (url: string) => api.handle({method: 'GET', url, headers: {authorization: `Bearer ${api.token}`}})
    const watch = (query: string) => {
      const events: unknown[] = []
      get(`${DEPLOYMENTS}?watch=true&${query}`).stream?.({write: line => events.push(JSON.parse(line)), end() {}})
      return events
    }
    for (const name of ['a', 'b']) api.store.put(deployment({name}))
    return {api, get, watch}
  }

  test('a compaction expires watches and lists that began before it', () => {
    const {api, get, watch} = setUp()
    const {metadata} = JSON.parse(get(`${DEPLOYMENTS}?limit=1`).body)
    api.store.compact()
    expect(get(`${DEPLOYMENTS}?limit=1&continue=${metadata.continue}`).status).toBe(410)
    expect(watch(`resourceVersion=${metadata.resourceVersion}`)).toMatchObject([{type: 'ERROR', object: {code: 410}}])
  })

  test('bookmarks go only to watches that allow them', () => {
    const {api, watch} = setUp()
    const resourceVersion = String(api.store.version)
    const [allowing, plain] = ['true', 'false'].map(allow =>
      watch(`resourceVersion=${resourceVersion}&allowWatchBookmarks=${allow}`)
    )
    api.watches.bookmarkAll()
    api.watches.endAll()
    expect(allowing).toMatchObject([{type: 'BOOKMARK', object: {metadata: {resourceVersion}}}])
    expect(plain).toEqual([])
    expect(api.watches.count).toBe(0)
  })

  test('a ban holds until it is lifted, and the request log shows both', () => {
    const {api, get} = setUp()
    const lift = api.access.forbid({verbs: ['list'], resources: ['deployments.apps']})
    get(DEPLOYMENTS)
    lift()
    get(DEPLOYMENTS)
    expect(api.requests).toMatchObject([403, 200].map(status => ({verb: 'list', resource: 'deployments.apps', status})))
  })

  test("serves the tail of a pod's log", () => {
    const {api, get} = setUp()
    api.setPodLog(api.store.put(pod(statefulSet())), 'one\ntwo\nthree\n', {previous: true})
    const path = '/api/v1/namespaces/apps/pods/web-0/log?container=main&tailLines=2'
    expect(get(`${path}&previous=true`).body).toBe('two\nthree\n')
    expect(get(path).status).toBe(400)
  })
})
