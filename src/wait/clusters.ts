import type {Cluster, ClusterError} from '../kube/cluster.js'
import type {KubeconfigSecret, KubeObject} from '../model/kubernetes.js'
import {clusterKey, selectionOf, type Scope} from './scope.js'

/** The installation, and the workload clusters reached through it, each opened once. */
export class Clusters {
  private readonly remotes = new Map<string, Promise<Cluster>>()

  constructor(
    readonly home: Cluster,
    private readonly signal: AbortSignal
  ) {}

  async reach(via: readonly KubeconfigSecret[]): Promise<Cluster> {
    const secret = via.at(-1)
    if (!secret) return this.home
    const key = clusterKey(via)
    const opening = this.remotes.get(key) ?? this.reach(via.slice(0, -1)).then(near => near.remote(secret, this.signal))
    this.remotes.set(key, opening)
    try {
      return await opening
    } catch (error) {
      if (this.remotes.get(key) === opening) this.remotes.delete(key)
      throw error
    }
  }

  /** Has the Secret read again next time: such credentials are often replaced every few minutes. */
  noteFailure(via: readonly KubeconfigSecret[], error: ClusterError): void {
    if (error.failure === 'unauthorized') this.remotes.delete(clusterKey(via))
  }

  async list(scope: Scope, signal: AbortSignal): Promise<KubeObject[]> {
    const cluster = await this.reach(scope.via)
    return cluster.list(selectionOf(scope), signal)
  }
}
