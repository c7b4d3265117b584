// What the embedded server claims of Kubernetes. The same tests run against a real one.
import {expect, test} from '@jest/globals'
import {load} from 'js-yaml'
import {once} from 'node:events'
import {request} from 'node:https'
import {buffer} from 'node:stream/consumers'
import {gunzipSync} from 'node:zlib'
import {helmRelease} from '../../fixtures/flux.js'
import {deployment} from '../../fixtures/workloads.js'
import {freshNames, type Backend} from '../scenario/scenario.js'
import type {Rule} from './access.js'

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList'

async function clientOf(backend: Backend, role?: Rule[]) {
  const {clusters, users} = load(await backend.kubeconfig(role)) as any
  const [{cluster}, {user}] = [clusters[0], users[0]]
  const pem = (data?: string) => data && atob(data)
  const tls = {
    ca: pem(cluster['certificate-authority-data']),
    cert: pem(user['client-certificate-data']),
    key: pem(user['client-key-data'])
  }
  return async (path: string, headers: object = {}, patch?: object) => {
    const allHeaders = {...(user.token && {authorization: `Bearer ${user.token}`}), ...headers}
    const options = {...tls, agent: false, method: patch ? 'PATCH' : 'GET', headers: allHeaders}
    const [response] = await once(request(cluster.server + path, options).end(JSON.stringify(patch)), 'response')
    const raw = await buffer(response)
    const text = String(response.headers['content-encoding'] === 'gzip' ? gunzipSync(raw) : raw)
    const lines = response.headers['content-type']?.includes('json') ? text.split('\n').filter(Boolean) : []
    const documents = lines.map(line => JSON.parse(line))
    return {status: response.statusCode, headers: response.headers, body: documents[0], documents}
  }
}

/** The back end must serve the current Flux, and no Argo. */
export function testConformance(getBackend: () => Backend): void {
  async function setUp(...labelSets: Record<string, string>[]) {
    const backend = getBackend()
    const {namespace} = freshNames()
    const labelled = (index: number, labels: object) => deployment({name: `d${index}`, namespace}, {metadata: {labels}})
    await backend.addNamespace(namespace)
    for (const [index, labels] of labelSets.entries()) await backend.apply(labelled(index, labels))
    const deployments = (query: object = {}) =>
      `/apis/apps/v1/namespaces/${namespace}/deployments?${new URLSearchParams(Object.entries(query))}`
    return {backend, namespace, labelled, deployments, send: await clientOf(backend)}
  }
  const namesIn = ({body}: any) => body.items.map((item: any) => item.metadata.name).join(' ')

  test.each([
    [{labelSelector: 'tier=web'}, 'd0'],
    [{labelSelector: 'tier!=web'}, 'd1 d2'],
    [{labelSelector: 'tier in (web, db),!canary'}, 'd0'],
    [{labelSelector: 'tier notin (db)'}, 'd0 d2'],
    [{labelSelector: 'tier'}, 'd0 d1'],
    [{fieldSelector: 'metadata.name=d1'}, 'd1']
  ])('selects by %j', async (query, expected) => {
    const {send, deployments} = await setUp({tier: 'web'}, {tier: 'db', canary: 'yes'}, {})
    expect(namesIn(await send(deployments(query)))).toBe(expected)
  })

  test.each([{labelSelector: 'tier=a b'}, {fieldSelector: 'spec.paused=true'}])('refuses %j', async query => {
    const {send, deployments} = await setUp()
    expect((await send(deployments(query))).status).toBe(400)
  })

  test('shows every page of a list as of the first, without kinds on built-in items', async () => {
    const {backend, send, deployments, labelled} = await setUp({}, {}, {})
    const first = await send(deployments({limit: '2'}))
    await backend.apply({removed: labelled(2, {})})
    const second = await send(deployments({limit: '2', continue: first.body.metadata.continue}))
    expect([namesIn(first), namesIn(second)]).toEqual(['d0 d1', 'd2'])
    expect(second.body.metadata).toEqual({resourceVersion: first.body.metadata.resourceVersion})
    expect(second.body.items[0]).not.toHaveProperty('kind')
  })

  test('tells a watch of objects that enter and leave its selection, and ends it on time', async () => {
    const {backend, send, deployments, labelled} = await setUp({tier: 'web'}, {tier: 'db'})
    const {resourceVersion} = (await send(deployments())).body.metadata
    const patch = (name: string, labels: object) =>
      send(
        deployments().replace('?', `/${name}`),
        {'content-type': 'application/merge-patch+json'},
        {metadata: {labels}}
      )
    await patch('d1', {tier: 'web'})
    await patch('d1', {canary: 'yes'})
    await patch('d0', {tier: 'db'})
    await backend.apply({removed: labelled(1, {})})
    const query = {watch: 'true', labelSelector: 'tier=web', resourceVersion, timeoutSeconds: '1'}
    const seen = (await send(deployments(query))).documents.map(({type, object}) => `${type} ${object.metadata.name}`)
    expect(seen).toEqual(['ADDED d1', 'MODIFIED d1', 'DELETED d0', 'DELETED d1'])
  })

  test('keeps the generation when a patch only annotates, and compresses only large replies', async () => {
    const {backend, send, namespace} = await setUp()
    await backend.apply(helmRelease({namespace}))
    const path = `/apis/helm.toolkit.fluxcd.io/v2/namespaces/${namespace}/helmreleases/web`
    const headers = {'content-type': 'application/merge-patch+json', 'accept-encoding': 'gzip'}
    const small = await send(path, headers, {metadata: {annotations: {note: 'x'}}})
    const large = await send(path, headers, {spec: {values: {blob: 'x'.repeat(200_000)}}})
    expect([small, large].map(({body}) => body.metadata.generation)).toEqual([1, 2])
    expect([small, large].map(reply => reply.headers['content-encoding'])).toEqual([undefined, 'gzip'])
  })

  test('answers 404 for an absent CRD, but 403 to a user without rights to it', async () => {
    const {backend, send, namespace, deployments} = await setUp()
    const limited = await clientOf(backend, [
      {verbs: ['list'], resources: ['deployments.apps'], namespaces: [namespace]}
    ])
    const rollouts = '/apis/argoproj.io/v1alpha1/rollouts'
    expect((await send(rollouts)).status).toBe(404)
    expect((await limited(deployments())).status).toBe(200)
    const refusals = [await limited(rollouts), await limited(deployments({watch: 'true'}))]
    expect(refusals.map(({status, body}) => `${status} ${body.message.replace(/User ".*?"/, 'User')}`)).toEqual([
      '403 rollouts.argoproj.io is forbidden: User cannot list resource "rollouts" in API group "argoproj.io" at the cluster scope',
      `403 deployments.apps is forbidden: User cannot watch resource "deployments" in API group "apps" in the namespace "${namespace}"`
    ])
  })

  test('refuses an unknown token', async () => {
    const {send} = await setUp()
    expect((await send('/apis', {authorization: 'Bearer unknown'})).body).toMatchObject({
      code: 401,
      reason: 'Unauthorized'
    })
  })

  test('describes its kinds in both forms of discovery', async () => {
    const {send} = await setUp()
    const group = 'helm.toolkit.fluxcd.io'
    const aggregated = await send('/apis', {accept: AGGREGATED})
    expect(aggregated.body.items.find((item: any) => item.metadata.name === group)).toMatchObject({
      versions: [{version: 'v2', resources: [{resource: 'helmreleases', responseKind: {kind: 'HelmRelease'}}]}]
    })
    expect((await send('/apis', {accept: AGGREGATED, 'if-none-match': aggregated.headers.etag})).status).toBe(304)
    expect((await send(`/apis/${group}`)).body.preferredVersion.version).toBe('v2')
    expect((await send(`/apis/${group}/v2`)).body.resources[0]).toMatchObject({name: 'helmreleases', namespaced: true})
    expect((await send(`/apis/${group}/v2beta1`)).status).toBe(404)
  })
}
