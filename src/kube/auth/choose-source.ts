import {isPlainHttp, type ClusterSettings} from '../config/cluster.js'
import type {ContextEntries} from '../config/entries.js'
import {KubeconfigError} from '../config/error.js'
import type {Entry} from '../config/kubeconfig.js'
import type {Surroundings} from '../config/surroundings.js'
import type {CredentialSource} from './credential.js'
import {execSource} from './exec.js'
import {STORED_FIELDS, storedSource} from './stored.js'

export function hasCredentials(user: Entry | undefined): boolean {
  return [...STORED_FIELDS, 'exec'].some(field => user?.fields.raw(field))
}

/** Where the credentials of a context's user come from, by kubectl's rules. */
export function chooseSource(
  {context, user, userName}: ContextEntries,
  cluster: ClusterSettings,
  surroundings: Surroundings
): CredentialSource {
  if (isPlainHttp(cluster)) {
    return anonymous('Credentials are never sent over plain HTTP: use an https:// server.')
  }
  if (userName && !user)
    throw new KubeconfigError(`context "${context}" uses user "${userName}", which is not in users.`)
  if (!user || !hasCredentials(user)) {
    return anonymous(`Give context "${context}" a user with credentials, or set \`oidc-audience\`.`)
  }
  return STORED_FIELDS.some(field => user.fields.raw(field))
    ? storedSource(user, surroundings.clock, surroundings.secrets)
    : execSource(user, cluster, surroundings)
}

function anonymous(advice: string): CredentialSource {
  return {description: 'a request without credentials', advice, obtain: () => Promise.resolve({})}
}
