// Certificates are made at run time, so that the repository holds no key.
import * as x509 from '@peculiar/x509'
import {randomBytes, webcrypto} from 'node:crypto'
import {isIP} from 'node:net'

/** PEM text, under the names that `node:tls` expects. */
export interface KeyAndCertificate {
  key: string
  cert: string
}

export interface Authority {
  /** The authority's own certificate, as PEM. */
  cert: string
  /** For the given host names and addresses; by default, for loopback. */
  server(names?: readonly string[]): Promise<KeyAndCertificate>
  /** Kubernetes reads the user from the common name, and the groups from the organisations. */
  client(user: string, groups?: readonly string[]): Promise<KeyAndCertificate>
}

const ALGORITHM = {name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256'}
const DAY_MS = 86_400_000
const LOOPBACK = ['localhost', '127.0.0.1']

export async function createAuthority(name = 'lab-ca'): Promise<Authority> {
  const keys = await newKeys()
  const authority = await x509.X509CertificateGenerator.createSelfSigned(
    {
      ...commonFields(),
      name: [{CN: [name]}],
      keys,
      extensions: [
        new x509.BasicConstraintsExtension(true, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true)
      ]
    },
    webcrypto
  )

  async function issue(subject: x509.JsonName, extensions: x509.Extension[]): Promise<KeyAndCertificate> {
    const {publicKey, privateKey} = await newKeys()
    const certificate = await x509.X509CertificateGenerator.create(
      {...commonFields(), subject, issuer: authority.subject, publicKey, signingKey: keys.privateKey, extensions},
      webcrypto
    )
    const key = x509.PemConverter.encode(await webcrypto.subtle.exportKey('pkcs8', privateKey), 'PRIVATE KEY')
    return {key: `${key}\n`, cert: `${certificate.toString('pem')}\n`}
  }

  return {
    cert: `${authority.toString('pem')}\n`,
    server: (names = LOOPBACK) =>
      issue(
        [{CN: ['lab-server']}],
        [
          new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
          new x509.SubjectAlternativeNameExtension(names.map(value => ({type: isIP(value) ? 'ip' : 'dns', value})))
        ]
      ),
    client: (user, groups = []) =>
      issue(
        [...groups.map(group => ({O: [group]})), {CN: [user]}],
        [new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth])]
      )
  }
}

/** A server's key and certificate with the `ca` that signed them, for tests that need no more. */
export async function selfSigned(names?: readonly string[]): Promise<KeyAndCertificate & {ca: string}> {
  const authority = await createAuthority()
  return {...(await authority.server(names)), ca: authority.cert}
}

function newKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify'])
}

function commonFields() {
  return {
    serialNumber: `01${randomBytes(8).toString('hex')}`,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 7 * DAY_MS),
    signingAlgorithm: ALGORITHM
  }
}
