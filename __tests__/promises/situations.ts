// Runs that between them reach every kind, every field of the document, every form of the default name and every verdict
// but `ci_failed` and `no_release`, which take a minute each and are held by --help. The cluster's user has only the
// released roles. What each run must end in is recorded, not written here.
import {dump, load} from 'js-yaml'
import {manifest, WANTED} from '../fixtures/common.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {PULL_REQUEST} from '../lab/action/events.js'
import type {GitHubServer} from '../lab/github.js'
import {allCustomKinds} from '../lab/kinds.js'
import {serve} from '../lab/registry-server.js'
import {embeddedBackend} from '../lab/scenario/embedded-backend.js'
import {perform, play, type Performance, type Played} from '../lab/scenario/play.js'
import {applyAll, type Change, type Names} from '../lab/scenario/scenario.js'
import {scenarioTitled} from '../scenarios/cases/index.js'
import {NO_FOLLOW, SHORT_TIMEOUT} from '../scenarios/cases/parts.js'
import {releasedRules} from './released.js'

// Fixed, since they go into the marker and the status context.
export const NAMES: Names = {name: 'web', namespace: 'apps', otherNamespace: 'edge'}

type Cluster = Awaited<ReturnType<typeof embeddedBackend>>

export async function onCluster<T>(objects: Change[], work: (cluster: Cluster) => Promise<T>): Promise<T> {
  const cluster = await embeddedBackend({crds: allCustomKinds()})
  try {
    await applyAll(cluster, objects)
    return await work(cluster)
  } finally {
    await cluster.stop()
  }
}

export function finishedUpgrade(spec?: object): Change[] {
  const {before, complete} = fluxUpgrade(NAMES, {spec})
  return [...before, ...complete()]
}

function scenario(title: string, inputs = {}): () => Promise<Played> {
  return () => {
    const script = scenarioTitled(title).script(NAMES)
    const role = [...releasedRules('cluster-role'), ...(script.inputs?.reconcile ? releasedRules('reconcile') : [])]
    return onCluster([], cluster => play(cluster, NAMES, {...script, role, inputs: {...script.inputs, ...inputs}}))
  }
}

interface Setting {
  objects?: Change[]
  role?: ReturnType<typeof releasedRules>
  rewriteKubeconfig?(kubeconfig: string): string
  onGitHub?(github: GitHubServer): void
  direct?(performance: Performance, cluster: Cluster): Promise<void>
}

/** By default, on an upgrade that has finished. */
function run(inputs: Record<string, string>, setting: Setting = {}): Promise<Played> {
  const {objects = finishedUpgrade(), role = releasedRules('cluster-role'), direct, ...rest} = setting
  return onCluster(objects, async cluster => {
    const kubeconfig = await cluster.kubeconfig(role)
    return perform({chart: NAMES.name, kubeconfig, inputs, ...rest}, async started => direct?.(started, cluster))
  })
}

export function runAfterComment(body: string): Promise<Played> {
  return run({}, {onGitHub: github => github.addComment(PULL_REQUEST, body)})
}

async function published(): Promise<Played> {
  const entry = {name: NAMES.name, version: WANTED, digest: 'a'.repeat(64), urls: ['web.tgz']}
  const repository = await serve(() => ({body: dump({apiVersion: 'v1', entries: {[NAMES.name]: [entry]}})}))
  return run({'chart-repository': repository.url}).finally(repository.stop)
}

function onWorkloadCluster(): Promise<Played> {
  const objects = finishedUpgrade({kubeConfig: {secretRef: {name: 'edge'}}})
  return onCluster(objects, async edge => {
    const data = {value: btoa(await edge.kubeconfig(releasedRules('cluster-role')))}
    const secret = manifest('v1', 'Secret', {...NAMES, name: 'edge'}, {data})
    const role = [...releasedRules('cluster-role'), ...releasedRules('remote-clusters', [NAMES.namespace])]
    return run({'remote-clusters': 'true', strict: 'true'}, {objects: [...objects, secret], role})
  })
}

function withContextAlpha(kubeconfig: string): string {
  const config = load(kubeconfig) as {contexts: object[]}
  return dump({...config, contexts: [...config.contexts, {...config.contexts[0], name: 'alpha'}]})
}

const notStarted = () => ({objects: fluxUpgrade(NAMES).before})
const WORKLOAD = {charts: '', version: '', workloads: 'deploy/apps/web', 'pull-request': String(PULL_REQUEST)}

export const PLAIN = 'a finished upgrade'

export const SITUATIONS: Record<string, () => Promise<Played>> = {
  [PLAIN]: () => run({}),
  'a HelmRelease that upgrades': scenario('follows an upgrade from an OCIRepository'),
  'a HelmRelease with a HelmChart': scenario('follows chartRef to a HelmChart'),
  'nested releases': scenario('follows a meta chart three releases deep'),
  'an App': scenario('follows an App to its pods'),
  "a HelmRelease on another cluster, on Helm's word": () =>
    run({}, {objects: finishedUpgrade({kubeConfig: {secretRef: {name: 'edge'}}})}),
  'an Application, with reconcile': scenario('refreshes an Application with several sources'),
  'a commit, with reconcile': scenario('has a GitRepository fetch', {namespaces: ''}),
  'a HelmRelease, with reconcile': scenario('reconcile asks the source first'),
  'a StatefulSet, a Job and a DaemonSet': scenario('waits for a StatefulSet, a Job'),
  'an Argo canary': scenario('a HelmRelease is Ready while its canary still shifts traffic'),
  'a Flagger canary': scenario('Flagger shifts traffic to a release'),
  'the namespaced Role': () => run({namespaces: 'apps,edge'}, {role: releasedRules('role', ['apps', 'edge'])}),
  'a workload cluster': onWorkloadCluster,
  'a published chart': published,

  'a Rollout that awaits promotion': scenario('a blue-green Rollout awaits promotion, with on-pause: succeed'),
  'a failed experiment': scenario('an experiment has failed a canary'),
  'an aborted step plugin': scenario('a person aborts a canary while a plugin runs'),
  'a failed hook': scenario('explains a failed hook Job'),
  'a crashing pod': scenario("fail-fast ends at a new pod's third restart"),
  'an upgrade that never starts': () => run(SHORT_TIMEOUT, notStarted()),
  'a chart that nothing deploys, beside another': () => run({charts: 'web,api', ...NO_FOLLOW}),
  'a bad input': () => run({'on-pause': 'perhaps'}),
  'a refused token': () => run({}, {rewriteKubeconfig: text => text.replace(/token: \S+/, 'token: not-the-token')}),
  'a cluster that goes away': () =>
    run(SHORT_TIMEOUT, {
      ...notStarted(),
      direct: ({run}, cluster) => run.untilLogged('progressing').then(cluster.stop)
    }),
  'a cancelled job': () =>
    run({}, {...notStarted(), direct: ({run}) => run.untilLogged('progressing').then(() => run.signal('SIGINT'))}),

  'no installation': () => run({installation: ''}),
  'two installations': () => run({installation: 'lab,alpha'}, {rewriteKubeconfig: withContextAlpha}),
  'a given name': () => run({name: 'Smoke test'}),
  'workloads alone': () => run(WORKLOAD),
  'charts and workloads': () => run({workloads: WORKLOAD.workloads}),
  'a default name that is too long': () => run({namespaces: `apps,${'a'.repeat(60)},${'b'.repeat(60)}`})
}
