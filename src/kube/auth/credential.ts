import {createPrivateKey, X509Certificate} from 'node:crypto'
import {parseJson} from '../../net/body.js'

/** In PEM. */
export interface KeyPair {
  certificate: string
  key: string
}

/** Proof of who we are. With neither part we are anonymous. */
export interface Credential {
  /** The whole value of the Authorization header. */
  authorization?: string
  keyPair?: KeyPair
  /** When the server will stop accepting it, where that is known. */
  expiresAt?: number
  /** When to ask its source again. Never, if absent, but for a 401. */
  renewAt?: number
}

export interface CredentialSource {
  /** Whose credentials these are, to follow "the server refused". */
  description: string
  /** What to do when the server refuses them. */
  advice: string
  /** Registers what it yields as secret. Fails with a ClusterError. */
  obtain(signal: AbortSignal): Promise<Credential>
}

// Covers a slow request and a server whose clock is ahead.
const RENEWAL_MARGIN_MS = 60_000
// A credential that our clock calls expired on arrival must not be renewed for every request.
const SHORTEST_USE_MS = 1_000

/** The times of a credential that is renewed shortly before it expires. */
export function lifetime(now: number, expiresAt: number | undefined): Pick<Credential, 'expiresAt' | 'renewAt'> {
  if (expiresAt === undefined) return {}
  const left = expiresAt - now
  return {expiresAt, renewAt: now + Math.max(left - RENEWAL_MARGIN_MS, left / 2, SHORTEST_USE_MS)}
}

/** Whether a header can carry the token. Node's own complaint might quote it. */
export function isSendable(token: string): boolean {
  return /^[\x20-\x7e]+$/.test(token)
}

/** The `exp` of a JWT; undefined for any other token. */
export function tokenExpiry(token: string): number | undefined {
  const {exp} = parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) ?? {}
  return typeof exp === 'number' ? exp * 1000 : undefined
}

/** When the certificate expires; undefined unless it and the key are readable and belong together. */
export function keyPairExpiry({certificate, key}: KeyPair): number | undefined {
  try {
    const parsed = new X509Certificate(certificate)
    // The empty passphrase keeps OpenSSL from asking for one on the terminal.
    return parsed.checkPrivateKey(createPrivateKey({key, passphrase: ''})) ? Date.parse(parsed.validTo) : undefined
  } catch {
    return undefined
  }
}
