// The live lab: a control plane, a node, a registry, a Git server and the real controllers. Start it only in isolation.
import {join} from 'node:path'
import {ARGO_CD_PROJECTS, BUILT_IN_KINDS, type ServedKind} from '../kinds.js'
import {Account, installShippedRoles} from '../real/account.js'
import {startChartRepository, type ChartRepository} from '../real/chart-repository.js'
import {CONTROL_PLANE_TOOLS, startControlPlane, type ControlPlane} from '../real/control-plane.js'
import {installCrdFiles, installCrds} from '../real/crds.js'
import {REGISTRY_TOOLS, startRegistry, type Registry} from '../registry.js'
import {toolAtHand} from '../tools.js'
import {startChecks, type Checks} from './checks.js'
import {CONTROLLERS, type Controller} from './controllers.js'
import {Daemons} from './daemons.js'
import {serveGit} from './git-http.js'
import {pushImages, REGISTRY_PORT} from './images.js'
import {Journal} from './journal.js'
import {NODE_TOOLS, startNode} from './node.js'
import {versionOf} from './versions.js'
import {Witness} from './witness.js'

export const LIVE_TOOLS = [...CONTROL_PLANE_TOOLS, ...NODE_TOOLS, ...REGISTRY_TOOLS, 'busybox', 'git', 'ip']
/** Besides the controllers, each recording names the versions of these. */
export const PLATFORM = ['kube-apiserver', 'kubelet', 'containerd', 'helm']

export interface LiveLab {
  plane: ControlPlane
  daemons: Daemons
  registry: Registry
  charts: ChartRepository
  gitRoot: string
  checks: Checks
  witness: Witness
  journal: Journal
  /** The custom kinds that the cluster serves. */
  kinds: ServedKind[]
  /** Of the platform and of each controller that runs. */
  versions: Record<string, string | undefined>
  /** The controllers that do not run, each with the reason. */
  missing: Record<string, string>
  /** With the roles that we ship for these inputs, and no more. */
  kubeconfigFor(inputs: Record<string, string>): Promise<string>
}

export async function startLiveLab(options: {crdPaths: readonly string[]; logFolder: string}): Promise<LiveLab> {
  const [plane, registry, checks, witness] = await Promise.all([
    startControlPlane({apiServerFlags: ['--service-cluster-ip-range=127.1.0.0/16']}),
    startRegistry('anonymous', REGISTRY_PORT),
    startChecks(),
    new Witness().listen()
  ])
  const daemons = new Daemons(plane, options.logFolder)
  const gitRoot = daemons.folder('git')
  await serveGit(gitRoot)
  const charts = await startChartRepository(join(plane.folder, 'charts'))
  const kinds = await installCrdFiles(plane.api, options.crdPaths)
  const served = new Set(kinds.map(({kind}) => kind))
  // Nothing but Argo CD reads a project, so any schema will do.
  if (served.has('Application') && !served.has('AppProject')) await installCrds(plane.api, ARGO_CD_PROJECTS)

  const reasons = CONTROLLERS.map(controller => [controller.program, whyMissing(controller, served)])
  const missing = Object.fromEntries(reasons.filter(([, why]) => why))
  const present = CONTROLLERS.filter(({program}) => !missing[program])
  const has = (name: string) => served.has(name) || present.some(({program}) => program === name)
  await startNode(daemons, await pushImages())
  for (const {program, start} of present) await start?.({daemons, checksUrl: checks.url, has}, program)

  const versions: LiveLab['versions'] = {}
  for (const name of [...PLATFORM, ...present.map(({program}) => program)]) versions[name] = await versionOf(name)
  await installShippedRoles(plane)
  const reader = await new Account(plane, 'reader').create('rollout-wait')
  const asker = await new Account(plane, 'asker').create('rollout-wait', 'rollout-wait-reconcile')
  const journal = await new Journal(plane.api).follow([...BUILT_IN_KINDS, ...kinds])
  return {
    ...{plane, daemons, registry, charts, gitRoot, checks, witness, journal, kinds, versions, missing},
    kubeconfigFor: inputs => (inputs.reconcile === 'true' ? asker : reader).kubeconfig()
  }
}

function whyMissing({program, kinds, tools = []}: Controller, served: Set<string>): string | undefined {
  const absent = [program, ...tools].find(name => !toolAtHand(name))
  if (absent) return absent === program ? 'not on PATH' : `${absent} is not on PATH`
  const lacking = kinds.filter(kind => !served.has(kind))
  return lacking.length > 0 ? `--crds gave no CRD for ${lacking.join(', ')}` : undefined
}
