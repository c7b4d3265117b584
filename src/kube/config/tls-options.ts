import type {RequestOptions} from 'node:https'
import {KubeConfig, type Cluster} from '@kubernetes/client-node'
import type {KeyPair} from '../auth/credential.js'
import type {TlsOptions} from '../../net/tls.js'

/** The client's TLS options for a cluster, as the holder of a key pair or of none. */
export async function tlsOptionsFor(cluster: Cluster, keyPair: KeyPair | undefined): Promise<TlsOptions> {
  const config = new KubeConfig()
  // The client applies the CA only when there is a user. It also makes an agent, which we do not use, and would
  // throw for plain HTTP or a proxy that it does not know.
  config.loadFromClusterAndUser(
    {...cluster, server: 'https:', proxyUrl: undefined},
    {name: 'user', certData: keyPair && base64(keyPair.certificate), keyData: keyPair && base64(keyPair.key)}
  )
  const options: RequestOptions = {}
  await config.applyToHTTPSOptions(options)
  const {ca, cert, key, servername, rejectUnauthorized = true} = options
  return {ca, cert, key, servername, rejectUnauthorized}
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64')
}
