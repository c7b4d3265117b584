import {startEmbeddedCluster, type EmbeddedCluster, type EmbeddedServerOptions} from '../embedded/server.js'
import type {ObjectStore} from '../embedded/store.js'
import {isRemoval, type Backend, type Change} from './scenario.js'

/** Also for replaying a scenario in-process, without a socket. */
export function applyToStore(store: ObjectStore, change: Change): void {
  if (isRemoval(change)) store.delete(change.removed)
  else store.put(change)
}

export async function embeddedBackend(options?: EmbeddedServerOptions): Promise<Backend & {cluster: EmbeddedCluster}> {
  const cluster = await startEmbeddedCluster(options)
  const {store, access} = cluster.api
  return {
    cluster,
    // Namespaces exist here by being named.
    addNamespace: async () => {},
    apply: async change => applyToStore(store, change),
    read: async object => store.find(object),
    kubeconfig: async role => cluster.kubeconfig({token: role && access.addUser('waiter', role)}),
    stop: cluster.stop
  }
}
