import {KubeconfigError} from './error.js'
import type {Cluster, Kubeconfig, User} from './kubeconfig.js'

/** What a context points to. */
export interface ContextEntries {
  context: string
  cluster: Cluster
  /** Empty when the context names no user. */
  userName: string
  user: User | null
}

export function entriesOfContext(config: Kubeconfig, name: string): ContextEntries {
  const context = config.getContextObject(name)
  if (!context) throw new KubeconfigError(`it has no context "${name}".`)
  const cluster = config.getCluster(context.cluster)
  if (!cluster) {
    throw new KubeconfigError(`context "${name}" uses cluster "${context.cluster}", which is not in clusters.`)
  }
  if (config.misdirected.has(name)) {
    throw new KubeconfigError(
      `context "${name}" would reach the wrong server, because an earlier file also has a cluster "${cluster.name}". ` +
        'Give the clusters different names.'
    )
  }
  const userName = context.user || ''
  return {context: name, cluster, userName, user: config.getUser(userName)}
}
