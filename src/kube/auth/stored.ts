import {resolve} from 'node:path'
import type {Clock} from '../../model/clock.js'
import {messageOf} from '../../model/errors.js'
import type {Secrets} from '../../model/secrets.js'
import {basicAuth} from '../../net/basic-auth.js'
import {ClusterError} from '../cluster.js'
import {conform} from '../config/conform.js'
import {KubeconfigError} from '../config/error.js'
import {readFile, readPem} from '../config/files.js'
import type {User} from '../config/kubeconfig.js'
import {isSendable, keyPairExpiry, tokenExpiry, type Credential, type CredentialSource} from './credential.js'
import {maskPrivateKey, maskValue} from './mask.js'

// As often as kubectl reads a token file. The kubelet replaces a pod's token minutes before it expires.
const REREAD_MS = 60_000

function namesFiles({tokenFile, certFile, keyFile}: User): boolean {
  return [tokenFile, certFile, keyFile].some(Boolean)
}

export function hasStoredCredentials(user: User): boolean {
  return namesFiles(user) || [user.token, user.username, user.certData, user.authProvider].some(Boolean)
}

/** Credentials that stand in the kubeconfig or in files it names. Throws at once if they cannot be used. */
export function storedSource(user: User, clock: Clock, secrets: Secrets): CredentialSource {
  const read = (): Credential => ({
    ...readStored(user, secrets),
    renewAt: namesFiles(user) ? clock.now() + REREAD_MS : undefined
  })
  let unused: Credential | undefined = read()
  return {
    description: `the credentials of user "${user.name}"`,
    advice: 'Replace them in the kubeconfig, and check that they are for this cluster.',
    obtain() {
      try {
        const credential = unused ?? read()
        unused = undefined
        return Promise.resolve(credential)
      } catch (error) {
        return Promise.reject(new ClusterError('unauthorized', messageOf(error)))
      }
    }
  }
}

function readStored(user: User, secrets: Secrets): Credential {
  const token = readToken(user, secrets)
  const proof = readKeyPair(user, secrets)
  if (token) return {...proof, authorization: `Bearer ${token}`, expiresAt: proof.expiresAt ?? tokenExpiry(token)}
  if (!user.username) return proof
  const basic = basicAuth(user.username, user.password ?? '')
  secrets.add(basic)
  return {...proof, authorization: `Basic ${basic}`}
}

function readToken(user: User, secrets: Secrets): string {
  const token = (tokenInFile(user) || user.token || providerToken(user)).trim()
  maskValue(token, secrets)
  if (token === '' || isSendable(token)) return token
  throw new KubeconfigError(
    `the token of user "${user.name}" holds a line break or a character that no token has. Copy it again.`
  )
}

// As in kubectl, the file wins over `token`, which stands in while the file cannot be read.
function tokenInFile(user: User): string {
  if (!user.tokenFile) return ''
  const where = `tokenFile of user "${user.name}"`
  try {
    const token = readFile(resolve(user.directory, user.tokenFile), `the file named by ${where}`).trim()
    if (!token) throw new KubeconfigError(`${where} names an empty file.`)
    return token
  } catch (error) {
    if (user.token) return ''
    throw error
  }
}

// Its refresh token stays unused: issuers replace one on use, and we could not write the new one back to the secret.
function providerToken({name, authProvider}: User): string {
  if (!authProvider) return ''
  const where = `auth-provider of user "${name}"`
  const provider = conform(authProvider, {name: '', config: {'id-token': ''}}, where)
  if (provider.name === 'oidc' && provider.config['id-token']) return provider.config['id-token']
  throw new KubeconfigError(
    `${where} is not "oidc" with an id-token. Use an exec plugin, such as gke-gcloud-auth-plugin or kubelogin.`
  )
}

function readKeyPair(user: User, secrets: Secrets): Credential {
  const owner = `user "${user.name}"`
  const key = readPem('client-key', owner, user.keyData, user.keyFile)
  maskPrivateKey(key, secrets)
  const keyPair = {key, certificate: readPem('client-certificate', owner, user.certData, user.certFile)}
  if (!keyPair.certificate) return {}
  const expiresAt = keyPairExpiry(keyPair)
  if (expiresAt !== undefined) return {keyPair, expiresAt}
  const fault = key ? 'is damaged, or its client-key is encrypted or belongs to another' : 'has no client-key'
  throw new KubeconfigError(`the client certificate of ${owner} ${fault}.`)
}
