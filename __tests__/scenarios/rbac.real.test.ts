// The shipped roles, bound to a ServiceAccount as docs/permissions.md describes.
import {once} from 'node:events'
import {readFileSync, symlinkSync} from 'node:fs'
import {createServer} from 'node:https'
import type {AddressInfo} from 'node:net'
import {dirname, join} from 'node:path'
import {afterAll, beforeAll, expect, test} from '@jest/globals'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {ALL_CUSTOM_KINDS} from '../lab/kinds.js'
import {kubeconfigText} from '../lab/kubeconfig.js'
import {REPOSITORY_ROOT} from '../lab/paths.js'
import {runProcess} from '../lab/processes.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS, startControlPlane, type ControlPlane} from '../lab/real/control-plane.js'
import {RestClient} from '../lab/rest-client.js'
import type {Played} from '../lab/scenario/play.js'
import {RealBackend} from '../lab/scenario/real-backend.js'
import type {Scenario} from '../lab/scenario/scenario.js'
import {SCENARIO_TIMEOUT_MS, verify} from '../lab/scenario/verify.js'
import {tool} from '../lab/tools.js'
import {PERMISSIONS} from './cases/permissions.js'
import {failedHook, POD_LOG, TROUBLE_SCENARIOS, verifyPodLog} from './diagnosis-scenarios.js'
import {FLAGGER_SCENARIOS} from './progressive-flagger.js'
import {ROLLOUT_SCENARIOS} from './progressive-rollouts.js'
import {metaChart} from './workloads-scenarios.js'

const HOME = 'rollout-wait'
const SCENARIOS = [metaChart, TROUBLE_SCENARIOS[0], failedHook, ROLLOUT_SCENARIOS[0], FLAGGER_SCENARIOS[0]]

const shipped = (name: string) => join(REPOSITORY_ROOT, 'rbac', `${name}.yaml`)

/** Gives the action a ServiceAccount's token. With `namespaced`, the Role is bound in each namespace that is added. */
class Account extends RealBackend {
  token = ''

  constructor(
    plane: ControlPlane,
    private readonly name: string,
    private readonly namespaced = false
  ) {
    super(plane)
  }

  async create(...clusterRoles: string[]): Promise<this> {
    const {plane, name} = this
    await plane.kubectl('-n', HOME, 'create', 'serviceaccount', name)
    for (const role of clusterRoles) await this.bind('clusterrolebinding', `--clusterrole=${role}`, `${name}-${role}`)
    this.token = (await plane.kubectl('-n', HOME, 'create', 'token', name)).trim()
    return this
  }

  async grantIn(namespace: string, file: string, role: string): Promise<void> {
    await this.plane.kubectl('-n', namespace, 'apply', '-f', shipped(file))
    await this.bind('rolebinding', `--role=${role}`, this.name, '-n', namespace)
  }

  override async addNamespace(namespace: string): Promise<void> {
    await super.addNamespace(namespace)
    if (this.namespaced) await this.grantIn(namespace, 'role', 'rollout-wait')
  }

  override async kubeconfig(): Promise<string> {
    return kubeconfigText({name: 'lab', server: this.plane.url, ca: this.plane.authority.cert, user: this.token})
  }

  /** The HTTP status of a GET. */
  async statusOf(path: string): Promise<number> {
    const client = new RestClient(this.plane.url, this.plane.authority.cert, this.token)
    const reply = client.request('GET', path).finally(() => client.close())
    return reply.then(
      () => 200,
      error => error.status
    )
  }

  private bind(...args: string[]): Promise<string> {
    return this.plane.kubectl('create', ...args, `--serviceaccount=${HOME}:${this.name}`)
  }
}

function withNamespaces({title, script}: Scenario): Scenario {
  return {
    title,
    script(names) {
      const own = script(names)
      return {...own, inputs: {...own.inputs, namespaces: `${names.namespace} ${names.otherNamespace}`}}
    }
  }
}

function expectNoWarning({result}: Played): void {
  expect(result.document.warnings).toEqual([])
  expect(result.log).not.toMatch(/^::warning/m)
}

/** Runs the page's first commands, which make HOME and the ClusterRole. Returns the kubeconfig that they write. */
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

  const proof = (title: string, body: () => Promise<void>) => test.concurrent(title, body, SCENARIO_TIMEOUT_MS)

  for (const scenario of SCENARIOS) {
    proof(`the ClusterRole is enough: ${scenario.title}`, async () =>
      expectNoWarning(await verify(scenario, everywhere))
    )
    proof(`the Role is enough: ${scenario.title}`, async () =>
      expectNoWarning(await verify(withNamespaces(scenario), namespaced))
    )
  }

  proof('the documented commands make a kubeconfig that is enough', async () =>
    expectNoWarning(await verify(metaChart, new RealBackend(plane), {rewriteKubeconfig: () => documented}))
  )

  proof('reconcile.yaml is enough to ask Flux', async () => {
    const account = await new Account(plane, 'reconciling').create('rollout-wait', 'rollout-wait-reconcile')
    expectNoWarning(
      await verify(
        PERMISSIONS.find(({title}) => title.startsWith('reconcile asks'))!,
        account
      )
    )
  })

  proof("pod-log-lines.yaml is enough to show a crashed container's log, in the Actions log only", async () => {
    const account = await new Account(plane, 'logging').create('rollout-wait', 'rollout-wait-pod-log-lines')
    const kubelet = await serveLogs(plane)
    expectNoWarning(await verifyPodLog(account, () => {}).finally(() => kubelet.close().closeAllConnections()))
  })

  proof('neither reads a Secret or a log, and remote-clusters.yaml reads only a Secret that it can name', async () => {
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
  })
})
