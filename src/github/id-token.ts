import type {Secrets} from '../model/secrets.js'
import {fieldsOf, send} from '../net/client.js'

// A token has a few kilobytes.
const LARGEST_REPLY_BYTES = 2 ** 20
// Longer than anybody waits for it. This only frees the connection.
const GIVE_UP_MS = 60_000

/** Asks the runner for the job's OIDC token. The toolkit's own function writes the token to stdout, to have it masked. */
export async function mintIdToken(audience: string, env: NodeJS.ProcessEnv, secrets: Secrets): Promise<string> {
  const {ACTIONS_ID_TOKEN_REQUEST_URL: address = '', ACTIONS_ID_TOKEN_REQUEST_TOKEN: requestToken = ''} = env
  secrets.add(requestToken)
  const url = new URL(`${address}${address.includes('?') ? '&' : '?'}audience=${encodeURIComponent(audience)}`)
  const authorizations = new Map([[url.origin, `Bearer ${requestToken}`]])
  const query = {url, headers: {accept: 'application/json'}, authorizations, mostBytes: LARGEST_REPLY_BYTES}
  const reply = await send(query, AbortSignal.timeout(GIVE_UP_MS))
  const {value, message} = fieldsOf(reply)
  if (typeof value === 'string') return value
  throw new Error(`it answered ${reply.status}${typeof message === 'string' ? `: ${message}` : ' without a token'}`)
}
