import {kubeconfigText} from '../kubeconfig.js'
import {RestClient} from '../rest-client.js'
import {RealBackend} from '../scenario/real-backend.js'
import {shipped} from '../shipped-roles.js'
import type {ControlPlane} from './control-plane.js'

/** The namespace that docs/permissions.md gives the ServiceAccount. */
const HOME = 'rollout-wait'

/** The ClusterRoles, bound to nobody yet, and the namespace for accounts. */
export async function installShippedRoles(plane: ControlPlane): Promise<void> {
  await plane.kubectl('create', 'namespace', HOME)
  for (const role of ['cluster-role', 'reconcile']) await plane.kubectl('apply', '-f', shipped(role))
}

/** Gives the action a ServiceAccount's token. With `namespaced`, the Role is bound in each namespace that is added. */
export class Account extends RealBackend {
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
