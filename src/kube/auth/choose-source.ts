import {isPlainHttp, type ClusterSettings} from '../config/cluster.js'
import {KubeconfigError} from '../config/error.js'
import type {ContextEntries, User} from '../config/kubeconfig.js'
import type {Surroundings} from '../config/surroundings.js'
import type {CredentialSource} from './credential.js'
import {execSource} from './exec.js'
import {hasStoredCredentials, storedSource} from './stored.js'

export function hasCredentials(user: User | null): boolean {
  return user !== null && (hasStoredCredentials(user) || Boolean(user.exec))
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
  if (user && hasStoredCredentials(user)) return storedSource(user, surroundings.clock, surroundings.secrets)
  if (user?.exec) return execSource(user, cluster, surroundings)
  return anonymous(`Give context "${context}" a user with credentials, or set \`oidc-audience\`.`)
}

function anonymous(advice: string): CredentialSource {
  return {description: 'a request without credentials', advice, obtain: () => Promise.resolve({})}
}
