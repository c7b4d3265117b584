import type {Clock} from '../../model/clock.js'
import {messageOf} from '../../model/errors.js'
import type {Secrets} from '../../model/secrets.js'
import {basicAuth} from '../../net/basic-auth.js'
import {ClusterError} from '../cluster.js'
import {readNamedFile, readPem} from '../config/entry-files.js'
import {KubeconfigError} from '../config/error.js'
import type {Entry} from '../config/kubeconfig.js'
import {isSendable, keyPairExpiry, tokenExpiry, type Credential, type CredentialSource} from './credential.js'
import {maskPrivateKey, maskValue} from './mask.js'

// As often as kubectl reads a token file. The kubelet replaces a pod's token minutes before it expires.
const REREAD_MS = 60_000

const FILE_FIELDS = ['tokenFile', 'client-certificate', 'client-key']
export const STORED_FIELDS = [...FILE_FIELDS, 'token', 'username', 'client-certificate-data', 'auth-provider']

/** Credentials that stand in the kubeconfig or in files it names. Throws at once if they cannot be used. */
export function storedSource(user: Entry, clock: Clock, secrets: Secrets): CredentialSource {
  const inFiles = FILE_FIELDS.some(field => user.fields.raw(field))
  const read = (): Credential => ({
    ...readStored(user, secrets),
    renewAt: inFiles ? clock.now() + REREAD_MS : undefined
  })
  let unused: Credential | undefined = read()
  return {
    description: `the credentials of ${user.fields.subject}`,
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

function readStored(user: Entry, secrets: Secrets): Credential {
  const token = readToken(user, secrets)
  const proof = readKeyPair(user, secrets)
  if (token) return {...proof, authorization: `Bearer ${token}`, expiresAt: proof.expiresAt ?? tokenExpiry(token)}
  const username = user.fields.text('username')
  if (!username) return proof
  const basic = basicAuth(username, user.fields.text('password'))
  secrets.add(basic)
  return {...proof, authorization: `Basic ${basic}`}
}

function readToken(user: Entry, secrets: Secrets): string {
  const token = (tokenInFile(user) || user.fields.text('token') || providerToken(user)).trim()
  maskValue(token, secrets)
  if (token === '' || isSendable(token)) return token
  throw user.fields.fault('the token', 'holds a line break or a character that no token has. Copy it again.')
}

// As in kubectl, the file wins over `token`, which stands in while the file cannot be read.
function tokenInFile(user: Entry): string {
  if (!user.fields.text('tokenFile')) return ''
  try {
    const token = readNamedFile(user, 'tokenFile').trim()
    if (!token) throw user.fields.fault('tokenFile', 'names an empty file.')
    return token
  } catch (error) {
    if (user.fields.text('token')) return ''
    throw error
  }
}

// Its refresh token stays unused: issuers replace one on use, and we could not write the new one back to the secret.
function providerToken({fields}: Entry): string {
  if (!fields.raw('auth-provider')) return ''
  const provider = fields.child('auth-provider')
  const token = provider.text('name') === 'oidc' && provider.child('config').text('id-token')
  if (token) return token
  throw fields.fault(
    'auth-provider',
    'is not "oidc" with an id-token. Use an exec plugin, such as gke-gcloud-auth-plugin or kubelogin.'
  )
}

function readKeyPair(user: Entry, secrets: Secrets): Credential {
  const key = readPem(user, 'client-key')
  maskPrivateKey(key, secrets)
  const keyPair = {key, certificate: readPem(user, 'client-certificate')}
  if (!keyPair.certificate) return {}
  const expiresAt = keyPairExpiry(keyPair)
  if (expiresAt !== undefined) return {keyPair, expiresAt}
  const fault = key ? 'is damaged, or its client-key is encrypted or belongs to another' : 'has no client-key'
  throw new KubeconfigError(`the client certificate of ${user.fields.subject} ${fault}.`)
}
