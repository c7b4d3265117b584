import {randomUUID} from 'node:crypto'
import type {Rule} from '../embedded/access.js'
import {kubeconfigText} from '../kubeconfig.js'
import {mergePatch, type Manifest} from '../manifest.js'
import type {ControlPlane} from '../real/control-plane.js'
import {grant} from '../real/rbac.js'
import {isRemoval, type Backend, type Change} from './scenario.js'

/** Workload statuses stay as written only on a control plane without the controller manager. */
export class RealBackend implements Backend {
  /** By the uid that the fixture gave it: the one that the server chose, and what was last written but the status. */
  private readonly known = new Map<string, {uid: string; body: string}>()

  constructor(readonly plane: ControlPlane) {}

  async addNamespace(name: string): Promise<void> {
    await this.plane.api.create({apiVersion: 'v1', kind: 'Namespace', metadata: {name}})
  }

  async apply(change: Change): Promise<void> {
    const {api} = this.plane
    if (isRemoval(change)) {
      this.known.delete(change.removed.metadata.uid)
      return api.delete(change.removed)
    }
    const {kind, metadata} = change
    const body = JSON.stringify({...change, status: undefined})
    const onlyStatus = change.status && this.known.get(metadata.uid)?.body === body
    const stored = await (onlyStatus ? api.putStatus(change) : api.put(this.withRealOwners(change)))
    this.known.set(metadata.uid, {uid: stored.metadata.uid, body})

    // The embedded server takes a fixture's generation on trust, so here is where a wrong one has to show.
    const {generation = metadata.generation} = stored.metadata
    if (metadata.generation !== undefined && generation !== metadata.generation) {
      throw new Error(`${kind} ${metadata.name} is at generation ${generation}, not ${metadata.generation}`)
    }
  }

  read(object: Manifest): Promise<Manifest | undefined> {
    return this.plane.api.get(object)
  }

  async kubeconfig(role?: Rule[]): Promise<string> {
    if (!role) return this.plane.kubeconfig()
    const {api, url, authority} = this.plane
    const user = `waiter-${randomUUID()}`
    await grant(api, user, role)
    return kubeconfigText({name: 'lab', server: url, ca: authority.cert, user: await authority.client(user)})
  }

  stop(): Promise<void> {
    return this.plane.stop()
  }

  private withRealOwners(object: Manifest): Manifest {
    const ownerReferences = object.metadata.ownerReferences?.map((owner: {uid: string}) => ({
      ...owner,
      uid: this.known.get(owner.uid)?.uid ?? owner.uid
    }))
    return mergePatch(object, {metadata: {ownerReferences}})
  }
}
