import type {Secrets} from '../../model/secrets.js'
import {serverOf} from './cluster.js'
import {entriesOfContext, type ContextEntries} from './entries.js'
import {KubeconfigError} from './error.js'
import {contextNames, currentContext, readKubeconfig, type Entry, type Kubeconfig} from './kubeconfig.js'

const RUNS_A_PROGRAM = ['exec', 'auth-provider']
const READS_A_FILE = ['tokenFile', 'token-file', 'client-certificate', 'client-key', 'certificate-authority']

/**
 * The entries of a kubeconfig that came out of a cluster, where anyone who may write a Secret can have put it.
 * The text is never taken for a path.
 */
export function readUntrusted(text: string, context: string, secrets: Secrets): ContextEntries {
  const config = readKubeconfig(text, {subject: 'it', directory: ''}, secrets)
  const entries = entriesOfContext(config, chooseContext(config, context))
  for (const entry of [entries.cluster, entries.user]) {
    refuse(entry, RUNS_A_PROGRAM, 'would run an exec plugin or auth provider on the runner')
    refuse(entry, READS_A_FILE, 'would read a local file of the runner')
  }
  // Over plain HTTP whatever listens near the runner, such as `kubectl proxy`, answers with the runner's own rights.
  if (serverOf(entries.cluster.fields).protocol !== 'https:') {
    throw entries.cluster.fields.fault('server', 'is plain HTTP. A workload cluster must be reached over HTTPS.')
  }
  return entries
}

function chooseContext(config: Kubeconfig, wanted: string): string {
  const [only, ...more] = contextNames(config)
  if (only === undefined) throw new KubeconfigError('it has no contexts.')
  if (more.length === 0) return only
  const context = wanted || currentContext(config)
  if (!context) throw new KubeconfigError('it has several contexts and no current-context.')
  return context
}

function refuse(entry: Entry | undefined, keys: string[], danger: string): void {
  const key = keys.find(candidate => entry?.fields.raw(candidate))
  if (!entry || !key) return
  throw entry.fields.fault(key, `${danger}. Only a token or certificates inside the kubeconfig are used.`)
}
