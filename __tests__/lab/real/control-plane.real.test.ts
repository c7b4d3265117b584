import {afterAll, beforeAll, expect, test} from '@jest/globals'
import {writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {describeWithTools} from '../describe-with-tools.js'
import {ALL_CUSTOM_KINDS, fluxKinds} from '../kinds.js'
import {kubeconfigText} from '../kubeconfig.js'
import {RestClient} from '../rest-client.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS, startControlPlane, type ControlPlane} from './control-plane.js'
import {upstreamManifests} from './crds.js'

describeWithTools(CONTROL_PLANE_TOOLS, 'the real control plane', () => {
  let plane: ControlPlane
  beforeAll(async () => {
    plane = await startControlPlane({crds: ALL_CUSTOM_KINDS, users: ['reader']})
  }, START_TIMEOUT_MS)
  afterAll(() => plane?.stop())

  test('knows a client by its certificate', async () => {
    const user = await plane.authority.client('carol', ['auditors'])
    const path = join(plane.folder, 'carol')
    writeFileSync(path, kubeconfigText({name: 'lab', server: plane.url, ca: plane.authority.cert, user}))
    expect(await plane.kubectl('auth', 'whoami', '--kubeconfig', path)).toMatch(/carol[^]*auditors/)
  })

  test('gives other users no rights', async () => {
    const reader = new RestClient(plane.url, plane.authority.cert, plane.token('reader'))
    await expect(reader.list('apps/v1', 'Deployment')).rejects.toMatchObject({status: 403})
    reader.close()
  })

  test("refuses a field that Flux's schema does not know", async () => {
    const metadata = {name: 'typo', namespace: 'default'}
    const spec = {interval: '1m', chartRef: {kind: 'OCIRepository', name: 'typo'}, suspended: true}
    const release = {apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata, spec}
    await expect(plane.api.create(release)).rejects.toThrow('unknown field "spec.suspended"')
  })

  test("has the real schema of Flux's kinds, and of all others where upstream's CRDs are at hand", async () => {
    const {items} = await plane.api.request('GET', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions')
    const withSchema = items.filter(({spec}: any) => spec.versions[0].schema.openAPIV3Schema.properties?.spec)
    const expected = upstreamManifests().length > 0 ? ALL_CUSTOM_KINDS : fluxKinds()
    expect(withSchema.map(({spec}: any) => spec.names.kind).sort()).toEqual(expected.map(({kind}) => kind).sort())
  })

  test(
    'keeps its objects when the API server is killed and restarted',
    async () => {
      const object = {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'kept', namespace: 'default'}}
      const {metadata} = await plane.api.create(object)
      await plane.killApiServer()
      await expect(plane.api.get(object)).rejects.toThrow('ECONNREFUSED')
      await plane.restartApiServer()
      expect((await plane.api.get(object))?.metadata.uid).toBe(metadata.uid)
    },
    START_TIMEOUT_MS
  )
})
