// The client's model of a kubeconfig, with what it drops. __tests__/kube/config/client-gaps.test.ts shows each gap.
import {basename, resolve} from 'node:path'
import {KubeConfig, type Cluster as ClientCluster, type User as ClientUser} from '@kubernetes/client-node'
import {newClusters, newContexts, newUsers} from '@kubernetes/client-node/dist/config_types.js'
import {checkDocument, type AuthProvider, type Exec} from './document.js'
import {KubeconfigError} from './error.js'

const EXEC_EXTENSION = 'client.authentication.k8s.io/exec'
// kubectl minds an unfinished entry only when it is used, so one keeps its name and fails then.
const UNFINISHED = {onInvalidEntry: 'filter'} as const

export interface Cluster extends ClientCluster {
  disableCompression: boolean
  /** Passed on to an exec plugin. */
  execConfig: unknown
}

export interface User extends ClientUser {
  exec?: Exec
  authProvider?: AuthProvider
  tokenFile: string
  impersonateUid: string
  impersonateGroups: string[]
  impersonateExtra: Record<string, string[]>
}

export class Kubeconfig extends KubeConfig {
  declare clusters: Cluster[]
  declare users: User[]
  declare getCluster: (name: string) => Cluster | null
  declare getUser: (name: string) => User | null
  override currentContext = ''
  /** Files that the user named and that are missing. The wanted context may have been in one. */
  readonly omissions: string[] = []
  /** Contexts whose cluster has the name of another in an earlier file. */
  readonly misdirected = new Set<string>()
  /** Whether the current context is that of one of several pasted kubeconfigs, which disagree on it. */
  currentIsDisputed = false
}

export interface Origin {
  /** Opens error messages: `the input`, `the file /home/ci/config`. */
  subject: string
  /** Relative paths start here. */
  directory: string
}

/** From one parsed YAML document. No file is read. */
export function kubeconfigOf(parsed: unknown, {subject, directory}: Origin): Kubeconfig {
  const {kind, clusters, users, contexts, 'current-context': currentContext} = checkDocument(parsed, subject)
  if (kind && kind !== 'Config') {
    throw new KubeconfigError(`${subject} is some other manifest: a kubeconfig has "kind: Config".`)
  }
  for (const [list, entries] of Object.entries({clusters, users, contexts})) {
    const names = new Set<string>()
    for (const {name} of entries) {
      if (names.has(name))
        throw new KubeconfigError(`${subject} has two ${list} named "${name}". Rename or remove one.`)
      names.add(name)
    }
  }

  const config = new Kubeconfig()
  config.setCurrentContext(currentContext)
  config.contexts = contexts.map(entry => newContexts([entry], UNFINISHED)[0] ?? {name: entry.name, ...entry.context})
  config.clusters = clusters.map(({name, cluster}) => ({
    ...(newClusters([{name, cluster}], UNFINISHED)[0] ?? {name, server: '', skipTLSVerify: false}),
    disableCompression: cluster['disable-compression'],
    execConfig: cluster.extensions.find(extension => extension.name === EXEC_EXTENSION)?.extension
  }))
  config.users = users.map(({name, user}) => ({
    ...(newUsers([{name, user}], UNFINISHED)[0] ?? {name}),
    exec: user.exec && {...user.exec, command: commandIn(directory, user.exec.command)},
    tokenFile: user.tokenFile && resolve(directory, user.tokenFile),
    impersonateUid: user['as-uid'],
    impersonateGroups: user['as-groups'],
    impersonateExtra: user['as-user-extra']
  }))
  config.makePathsAbsolute(directory)
  return config
}

// A bare name is looked for on the PATH.
function commandIn(directory: string, command: string): string {
  return basename(command) === command ? command : resolve(directory, command)
}

export function contextNames(config: Kubeconfig): string[] {
  return [...new Set(config.getContexts().map(({name}) => name))]
}
