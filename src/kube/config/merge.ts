import {KubeconfigError} from './error.js'
import {Kubeconfig} from './kubeconfig.js'

/** As in kubectl, the first file to define a name or the current context wins. The client would throw. */
export function mergeFiles(files: Kubeconfig[]): Kubeconfig {
  const merged = new Kubeconfig()
  const leading = files.find(file => file.currentContext)
  // Of entries with one name, the client finds the first.
  merged.loadFromOptions({
    clusters: files.flatMap(file => file.clusters),
    users: files.flatMap(file => file.users),
    contexts: files.flatMap(file => file.contexts),
    currentContext: leading?.currentContext ?? ''
  })
  merged.currentIsDisputed = leading?.currentIsDisputed ?? false

  // Installers name every cluster alike, so two whole kubeconfigs collide by accident. A file with no contexts of its
  // own overrides on purpose.
  const overrides = new Set(files.flatMap(file => (file.contexts.length === 0 ? file.clusters : [])))
  const [contexts, clusters] = [byName(merged.contexts), byName(merged.clusters)]
  for (const file of files) {
    const ownClusters = byName(file.clusters)
    for (const context of file.contexts.filter(one => contexts.get(one.name) === one)) {
      const [own, winner] = [ownClusters.get(context.cluster), clusters.get(context.cluster)]
      const isShadowed = own && winner && own.server !== winner.server && !overrides.has(winner)
      if (isShadowed || file.misdirected.has(context.name)) merged.misdirected.add(context.name)
    }
  }
  return merged
}

/** The documents of one text. Nobody chose their order, so it must not choose the cluster. */
export function mergePasted(documents: Kubeconfig[], subject: string): Kubeconfig {
  const servers = new Map<string, string>()
  for (const document of documents) {
    const clusters = byName(document.clusters)
    for (const {name, cluster} of document.contexts) {
      const server = clusters.get(cluster)?.server ?? cluster
      if ((servers.get(name) ?? server) !== server) {
        throw new KubeconfigError(`${subject} has two contexts named "${name}", for different servers. Rename one.`)
      }
      servers.set(name, server)
    }
  }
  const merged = mergeFiles(documents)
  merged.currentIsDisputed = documents.some(({currentContext}) => !['', merged.currentContext].includes(currentContext))
  return merged
}

// The client searches its lists, which for every entry of the largest kubeconfig is too slow.
function byName<T extends {name: string}>(entries: T[]): Map<string, T> {
  return new Map(entries.toReversed().map(entry => [entry.name, entry]))
}
