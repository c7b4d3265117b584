import {KubeconfigError} from './error.js'
import {findEntry, type Entry, type Kubeconfig} from './kubeconfig.js'

/** What a context points to. */
export interface ContextEntries {
  context: string
  cluster: Entry
  /** Empty when the context names no user. */
  userName: string
  user: Entry | undefined
}

export function entriesOfContext(config: Kubeconfig, name: string): ContextEntries {
  const context = findEntry(config, 'contexts', name)
  if (!context) throw new KubeconfigError(`it has no context "${name}".`)
  const clusterName = context.fields.text('cluster')
  const cluster = findEntry(config, 'clusters', clusterName)
  if (!cluster) throw new KubeconfigError(`context "${name}" uses cluster "${clusterName}", which is not in clusters.`)
  if (isShadowed(context, cluster)) {
    throw new KubeconfigError(
      `context "${name}" would reach the wrong server, because an earlier file also has a cluster "${clusterName}". ` +
        'Give the clusters different names.'
    )
  }
  const userName = context.fields.text('user')
  return {context: name, cluster, userName, user: findEntry(config, 'users', userName)}
}

// Installers name every cluster alike, so two whole kubeconfigs collide by accident. A file with no contexts of its
// own overrides on purpose.
function isShadowed(context: Entry, cluster: Entry): boolean {
  const own = context.part.clusters.get(cluster.name)
  return own !== undefined && cluster.part.contexts.size > 0 && own.raw('server') !== cluster.fields.raw('server')
}
