// For what a script of one run on one cluster cannot tell: fleets, workload clusters, several runs, the command line.
import {load} from 'js-yaml'
import {once} from 'node:events'
import {rmSync, writeFileSync} from 'node:fs'
import {createServer, type AddressInfo} from 'node:net'
import {join} from 'node:path'
import {WANTED} from '../../fixtures/common.js'
import {startAction, type ActionOptions, type ActionRun} from '../action/runner.js'
import {describeWithTools} from '../describe-with-tools.js'
import {startGitHub, type GitHubServer} from '../github.js'
import {allCustomKinds} from '../kinds.js'
import {kubeconfigText, type KubeconfigContext} from '../kubeconfig.js'
import {scratchFolder} from '../paths.js'
import {CONTROL_PLANE_TOOLS} from '../real/control-plane.js'
import {embeddedBackend} from './embedded-backend.js'
import {sharedControlPlane} from './real-suite.js'
import {applyAll, freshNames, type Backend, type Change} from './scenario.js'
import {testRun} from './verify.js'

/** One cluster of a world, and the context that reaches it as its admin. */
export interface Site {
  context: KubeconfigContext & {user: string}
  backend: Backend
  apply(changes: readonly Change[]): Promise<void>
}

/** A GitHub, a folder and a namespace of its own, on two clusters. Whatever it starts ends with it. */
export class World {
  readonly names = freshNames()
  readonly folder = scratchFolder('world')
  staging!: Site
  production!: Site
  private readonly endings: (() => unknown)[] = [() => rmSync(this.folder, {recursive: true, force: true})]
  private readonly runs: ActionRun[] = []

  constructor(readonly github: GitHubServer) {}

  /** With a context for each cluster. Staging's is the current one. */
  get kubeconfig(): string {
    return kubeconfigText(...[this.staging, this.production].filter(Boolean).map(site => site.context))
  }

  /** Starts the action: by default for 1.2.0 of the world's chart, on staging. */
  start(inputs: Record<string, string> = {}, options: Partial<ActionOptions> = {}): ActionRun {
    const {kubeconfig} = this
    const defaults = {installation: 'staging', version: WANTED, charts: this.names.name, timeout: '3m', kubeconfig}
    const run = startAction({github: this.github, ...options, inputs: {...defaults, ...inputs}})
    this.runs.push(run)
    this.atEnd(() => run.signal('SIGKILL'))
    return run
  }

  /** Returns the file's path. */
  write(name: string, content: string): string {
    writeFileSync(join(this.folder, name), content)
    return join(this.folder, name)
  }

  /** A context whose server cuts every connection. */
  async unreachable(name: string): Promise<KubeconfigContext> {
    const server = createServer(socket => socket.destroy())
    await once(server.listen(0, '127.0.0.1'), 'listening')
    this.atEnd(() => server.close())
    return {...this.staging.context, name, server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`}
  }

  atEnd(ending: () => unknown): void {
    this.endings.unshift(ending)
  }

  async play(tale: Tale, [staging, production]: readonly Backend[]): Promise<void> {
    try {
      this.staging = await this.settle('staging', staging)
      if (production) this.production = await this.settle('production', production)
      await tale.tell(this)
    } catch (error) {
      const logs = this.runs.map(run => `\n\nThe action's log:\n${run.log.slice(-6000)}`).join('')
      throw new Error(`${(error as Error).stack}${logs}`, {cause: error})
    } finally {
      for (const ending of this.endings) await ending()
      await this.github.stop()
    }
  }

  private async settle(name: string, backend: Backend): Promise<Site> {
    await backend.addNamespace(this.names.namespace)
    const {clusters, users} = load(await backend.kubeconfig()) as any
    const {server, 'certificate-authority-data': ca} = clusters[0].cluster
    return {
      backend,
      context: {name, server, ca: atob(ca), user: users[0].user.token},
      apply: changes => applyAll(backend, changes)
    }
  }
}

export interface Tale {
  title: string
  /** Real programs that it needs besides the control plane. */
  tools?: readonly string[]
  tell(world: World): Promise<void>
}

export function tale(title: string, tell: Tale['tell']): Tale {
  return {title, tell}
}

export function tellOnEmbedded(tales: readonly Tale[]): void {
  for (const each of tales) {
    testRun(each.title, async () => {
      const world = new World(await startGitHub())
      const backends = await Promise.all([1, 2].map(() => embeddedBackend({crds: allCustomKinds()})))
      for (const backend of backends) world.atEnd(backend.stop)
      await world.play(each, backends)
    })
  }
}

export function tellOnRealServers(title: string, tales: readonly Tale[]): void {
  describeWithTools(CONTROL_PLANE_TOOLS, title, () => {
    const planes = [1, 2].map(() => sharedControlPlane({crds: allCustomKinds()}))
    const backends = () => planes.map(backend => backend())
    for (const each of tales) {
      const declare = () => testRun(each.title, async () => new World(await startGitHub()).play(each, backends()))
      if (each.tools) describeWithTools(each.tools, `with ${each.tools.join(', ')}`, declare)
      else declare()
    }
  })
}
