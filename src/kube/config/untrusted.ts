import type {Secrets} from '../../model/secrets.js'
import {serverOf} from './cluster.js'
import {KubeconfigError} from './error.js'
import type {ContextEntries, Kubeconfig} from './kubeconfig.js'
import {readKubeconfig} from './read.js'

const RUNS_A_PROGRAM = 'would run an exec plugin or auth provider on the runner'
const READS_A_FILE = 'would read a local file of the runner'

/**
 * The entries of a kubeconfig that came out of a cluster, where anyone who may write a Secret can have put it.
 * The text is never taken for a path.
 */
export function readUntrusted(text: string, context: string, secrets: Secrets): ContextEntries {
  const config = readKubeconfig(text, {subject: 'it', directory: ''}, secrets)
  const entries = config.entriesOf(chooseContext(config, context))
  const {cluster, user, userName} = entries
  const ofUser = `of user "${userName}"`
  refuse(user?.exec, `exec ${ofUser} ${RUNS_A_PROGRAM}`)
  refuse(user?.authProvider, `auth-provider ${ofUser} ${RUNS_A_PROGRAM}`)
  refuse(user?.tokenFile, `tokenFile ${ofUser} ${READS_A_FILE}`)
  refuse(user?.certFile, `client-certificate ${ofUser} ${READS_A_FILE}`)
  refuse(user?.keyFile, `client-key ${ofUser} ${READS_A_FILE}`)
  refuse(cluster.caFile, `certificate-authority of cluster "${cluster.name}" ${READS_A_FILE}`)
  // Over plain HTTP whatever listens near the runner, such as `kubectl proxy`, answers with the runner's own rights.
  if (serverOf(cluster).protocol !== 'https:') {
    throw new KubeconfigError(
      `server of cluster "${cluster.name}" is plain HTTP. A workload cluster must be reached over HTTPS.`
    )
  }
  return entries
}

function chooseContext(config: Kubeconfig, wanted: string): string {
  const [only, ...more] = config.contextNames()
  if (only === undefined) throw new KubeconfigError('it has no contexts.')
  if (more.length === 0) return only
  const context = wanted || (config.currentIsDisputed ? '' : config.getCurrentContext())
  if (!context) throw new KubeconfigError('it has several contexts and no single current-context.')
  return context
}

function refuse(field: unknown, danger: string): void {
  if (field) throw new KubeconfigError(`${danger}. Only a token or certificates inside the kubeconfig are used.`)
}
