// The shipped roles, bound to a ServiceAccount as docs/permissions.md describes.
import {once} from 'node:events'
import {readFileSync, symlinkSync} from 'node:fs'
import {createServer} from 'node:https'
import type {AddressInfo} from 'node:net'
import {dirname, join} from 'node:path'
import {afterAll, beforeAll, expect} from '@jest/globals'
import {describeWithTools} from '../../lab/describe-with-tools.js'
import {ALL_CUSTOM_KINDS} from '../../lab/kinds.js'
import {REPOSITORY_ROOT} from '../../lab/paths.js'
import {runProcess} from '../../lab/processes.js'
import {Account} from '../../lab/real/account.js'
import {
  CONTROL_PLANE_TOOLS,
  START_TIMEOUT_MS,
  startControlPlane,
  type ControlPlane
} from '../../lab/real/control-plane.js'
import type {Played} from '../../lab/scenario/play.js'
import {RealBackend} from '../../lab/scenario/real-backend.js'
import type {Scenario} from '../../lab/scenario/scenario.js'
import {testRun, verify} from '../../lab/scenario/verify.js'
import {shipped} from '../../lab/shipped-roles.js'
import {tool} from '../../lab/tools.js'
import {ARGO_ROLLOUTS} from '../cases/argo-rollouts.js'
import {failedHook, POD_TROUBLES} from '../cases/diagnosis.js'
import {FLAGGER} from '../cases/flagger.js'
import {scenarioTitled} from '../cases/index.js'
import {metaChart} from '../cases/release-contents.js'
import {POD_LOG, verifyPodLog} from '../stories/pod-log.js'

const READING = [
  metaChart,
  POD_TROUBLES[0],
  failedHook,
  ARGO_ROLLOUTS[0],
  FLAGGER[0],
  scenarioTitled('takes the version of a chart in Git'),
  scenarioTitled('waits for a nested Kustomization'),
  scenarioTitled('follows a commit through an app of apps')
]
const RECONCILING = ['reconcile asks the source', 'refreshes an Application', 'has a GitRepository fetch'].map(
  scenarioTitled
)

function withNamespaces(scenario: Scenario): Scenario {
  return {
    ...scenario,
    script(names) {
      const own = scenario.script(names)
      return {...own, inputs: {...own.inputs, namespaces: `${names.namespace} ${names.otherNamespace}`}}
    }
  }
}

function expectNoWarning({result}: Played): void {
  expect(result.document.warnings).toEqual([])
  expect(result.log).not.toMatch(/^::warning/m)
}

/** Runs the page's first commands, which make the namespace and the ClusterRole. Returns the kubeconfig that they write. */
async function followTheDocs({folder, env}: ControlPlane): Promise<string> {
  const [, commands] = /```sh\n([^]*?)```/.exec(readFileSync(join(REPOSITORY_ROOT, 'docs', 'permissions.md'), 'utf8'))!
  symlinkSync(join(REPOSITORY_ROOT, 'rbac'), join(folder, 'rbac'))
  await runProcess('sh', ['-ec', commands], {
    cwd: folder,
    env: {...env, PATH: `${dirname(tool('kubectl'))}:${env.PATH}`}
  })
  return readFileSync(join(folder, 'ci.kubeconfig'), 'utf8')
}

/** The API server fetches a log from the kubelet of the pod's node. */
async function serveLogs({api, authority}: ControlPlane) {
  const server = createServer(await authority.server(['127.0.0.1']), (request, response) => {
    const query = new URL(request.url ?? '', 'https://127.0.0.1').searchParams
    const lines = query.get('previous') === 'true' ? POD_LOG.trimEnd().split('\n') : []
    response.end(lines.slice(-Number(query.get('tailLines'))).join('\n'))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const daemonEndpoints = {kubeletEndpoint: {Port: (server.address() as AddressInfo).port}}
  const status = {addresses: [{type: 'InternalIP', address: '127.0.0.1'}], daemonEndpoints}
  await api.create({apiVersion: 'v1', kind: 'Node', metadata: {name: 'node-1'}, status})
  return server
}

describeWithTools(CONTROL_PLANE_TOOLS, 'the shipped roles on a real API server', () => {
  let plane: ControlPlane
  let documented: string
  let everywhere: Account
  let namespaced: Account
  beforeAll(async () => {
    plane = await startControlPlane({crds: ALL_CUSTOM_KINDS})
    documented = await followTheDocs(plane)
    await plane.kubectl('apply', ...['reconcile', 'pod-log-lines'].flatMap(name => ['-f', shipped(name)]))
    everywhere = await new Account(plane, 'everywhere').create('rollout-wait')
    namespaced = await new Account(plane, 'namespaced', true).create()
  }, START_TIMEOUT_MS)
  afterAll(() => plane?.stop())

  for (const scenario of READING) {
    testRun(`the ClusterRole is enough: ${scenario.title}`, async () =>
      expectNoWarning(await verify(scenario, everywhere))
    )
    testRun(`the Role is enough: ${scenario.title}`, async () =>
      expectNoWarning(await verify(withNamespaces(scenario), namespaced))
    )
  }

  testRun('the documented commands make a kubeconfig that is enough', async () =>
    expectNoWarning(await verify(metaChart, new RealBackend(plane), {rewriteKubeconfig: () => documented}))
  )

  testRun('reconcile.yaml is enough to ask Flux and Argo CD', async () => {
    const account = await new Account(plane, 'reconciling').create('rollout-wait', 'rollout-wait-reconcile')
    for (const scenario of RECONCILING) expectNoWarning(await verify(scenario, account))
  })

  testRun("pod-log-lines.yaml is enough to show a crashed container's log, in the Actions log only", async () => {
    const account = await new Account(plane, 'logging').create('rollout-wait', 'rollout-wait-pod-log-lines')
    const kubelet = await serveLogs(plane)
    expectNoWarning(await verifyPodLog(account, () => {}).finally(() => kubelet.close().closeAllConnections()))
  })

  testRun(
    'neither reads a Secret or a log, and remote-clusters.yaml reads only a Secret that it can name',
    async () => {
      const remote = await new Account(plane, 'remote').create()
      await namespaced.addNamespace('vault')
      await remote.grantIn('vault', 'remote-clusters', 'rollout-wait-remote-clusters')
      await plane.kubectl('-n', 'vault', 'create', 'secret', 'generic', 'edge')
      const paths = ['pods', 'secrets/edge', 'secrets', 'secrets?watch=1&timeoutSeconds=1', 'pods/web/log']
      const statuses = (account: Account) =>
        Promise.all(paths.map(path => account.statusOf(`/api/v1/namespaces/vault/${path}`)))
      expect(await statuses(everywhere)).toEqual([200, 403, 403, 403, 403])
      expect(await statuses(namespaced)).toEqual([200, 403, 403, 403, 403])
      expect(await statuses(remote)).toEqual([403, 200, 403, 403, 403])
    }
  )
})
