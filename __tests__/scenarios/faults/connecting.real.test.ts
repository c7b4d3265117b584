// These take turns, as the last one takes the API server away.
import {afterAll, beforeAll, expect, test} from '@jest/globals'
import {afterTest, base64, scratch} from '../../kube/connecting.js'
import {describeWithTools} from '../../lab/describe-with-tools.js'
import {startFaultProxy} from '../../lab/fault-proxy.js'
import {startForwardProxy} from '../../lab/forward-proxy.js'
import {ALL_CUSTOM_KINDS} from '../../lab/kinds.js'
import {kubeconfigText, type KubeconfigContext} from '../../lab/kubeconfig.js'
import {
  CONTROL_PLANE_TOOLS,
  START_TIMEOUT_MS,
  startControlPlane,
  type ControlPlane
} from '../../lab/real/control-plane.js'
import {grant} from '../../lab/real/rbac.js'
import {expectStillWaiting} from '../../lab/scenario/patience.js'
import {perform, type Staging} from '../../lab/scenario/play.js'
import {RealBackend} from '../../lab/scenario/real-backend.js'
import {applyAll, freshNames, type Change} from '../../lab/scenario/scenario.js'
import {expectReported, SCENARIO_TIMEOUT_MS, showingLog} from '../../lab/scenario/verify.js'
import {finishDeployment, pluginPrinting, pluginUser, USERS, type Scene} from './ordeal.js'
import {hastyUpgrade} from '../cases/races.js'

describeWithTools(CONTROL_PLANE_TOOLS, 'the bundle and a real API server', () => {
  let plane: ControlPlane
  let backend: RealBackend
  beforeAll(async () => {
    const users = ['reader', 'deputy']
    plane = await startControlPlane({crds: ALL_CUSTOM_KINDS, users, serverNames: ['api.example.com']})
    backend = new RealBackend(plane)
    await grant(plane.api, 'reader', USERS.reader)
    await grant(plane.api, 'deputy', [{verbs: ['impersonate'], resources: ['users']}])
  }, START_TIMEOUT_MS)
  afterAll(() => backend?.stop())

  const apply = (changes: Change[]) => applyAll(backend, changes)

  /** Follows one upgrade, by default as the reader and straight to the server. */
  async function follow(
    way: Partial<KubeconfigContext>,
    {meanwhile, ...staging}: Staging & {meanwhile?: (run: Scene['run']) => Promise<void>} = {}
  ) {
    const names = freshNames()
    const upgrade = hastyUpgrade(names)
    await backend.addNamespace(names.namespace)
    await apply(upgrade.before)
    const direct = {name: 'lab', server: plane.url, ca: plane.authority.cert, user: plane.token('reader')}
    const kubeconfig = kubeconfigText({...direct, ...way})
    const played = await perform({...staging, chart: names.name, kubeconfig}, async ({run}) => {
      await run.untilLogged('progressing')
      await meanwhile?.(run)
      await apply(upgrade.claim)
      await finishDeployment({run, apply, upgrade})
    })
    await showingLog(played.result, () => {
      expectReported(played, 'rolled_out')
      expect(played.result.document.warnings).toEqual([])
      expect(played.result.log).not.toContain(plane.token('reader'))
    })
  }

  async function throughProxy(host: string, use: (proxyUrl: string, server: string) => Promise<void>) {
    const proxy = await startForwardProxy()
    afterTest(proxy.stop)
    const server = plane.url.replace('127.0.0.1', host)
    await use(proxy.url, server)
    expect(proxy.tunnels).toEqual([new URL(server).host])
  }

  const ways: Record<string, () => Promise<void>> = {
    'a client certificate': async () => follow({user: await plane.authority.client('reader')}),
    'a tokenFile': () => follow({user: {tokenFile: scratch().write('token', plane.token('reader'))}}),
    'an exec plugin': () => follow({user: pluginUser(scratch().write('login', pluginPrinting(plane.token('reader'))))}),
    'proxy-url': () => throughProxy('api.example.com', (url, server) => follow({server, cluster: {'proxy-url': url}})),
    HTTPS_PROXY: () => throughProxy('api.example.com', (url, server) => follow({server}, {env: {HTTPS_PROXY: url}})),
    'tls-server-name': () =>
      throughProxy('hidden.example.com', (url, server) =>
        follow({server, cluster: {'proxy-url': url, 'tls-server-name': 'api.example.com'}})
      ),
    async 'a server with a path'() {
      const gateway = await startFaultProxy({url: plane.url, ca: plane.authority.cert}, {basePath: '/k8s/c-1'})
      afterTest(gateway.close)
      await follow({server: gateway.url, ca: gateway.ca})
    },
    impersonation: () => follow({user: {token: plane.token('deputy'), as: 'reader'}}),
    'a kubeconfig in base64': () => follow({}, {rewriteKubeconfig: base64}),
    'a kubeconfig in UTF-16': () =>
      follow({}, {rewriteKubeconfig: text => scratch().write('config', Buffer.from(`\uFEFF${text}`, 'utf16le'))}),
    'a kubeconfig in UTF-16 and base64': () =>
      follow({}, {rewriteKubeconfig: text => base64(Buffer.from(`\uFEFF${text}`, 'utf16le'))})
  }
  for (const [way, body] of Object.entries(ways)) test(`connects with ${way}`, body, SCENARIO_TIMEOUT_MS)

  test(
    'outlasts an API server that is killed and restarted',
    () =>
      follow(
        {},
        {
          async meanwhile(run) {
            await plane.killApiServer()
            await run.untilLogged(/trying again.*ECONNREFUSED/)
            await plane.restartApiServer()
            await expectStillWaiting(run, 'after the restart')
          }
        }
      ),
    SCENARIO_TIMEOUT_MS
  )
})
