import {HttpClient} from '@actions/http-client'
import type {Secrets} from '../model/secrets.js'

/** Asks the runner for the job's OIDC token. The toolkit's own function writes the token to stdout, to have it masked. */
export async function mintIdToken(
  audience: string,
  env: Readonly<Record<string, string | undefined>>,
  secrets: Secrets
): Promise<string> {
  const {ACTIONS_ID_TOKEN_REQUEST_URL: address = '', ACTIONS_ID_TOKEN_REQUEST_TOKEN: requestToken = ''} = env
  secrets.add(requestToken)
  const url = `${address}${address.includes('?') ? '&' : '?'}audience=${encodeURIComponent(audience)}`
  const {result, statusCode} = await new HttpClient('rollout-wait').getJson<{value?: unknown}>(url, {
    authorization: `Bearer ${requestToken}`
  })
  if (typeof result?.value !== 'string') throw new Error(`it answered ${statusCode} without a token`)
  return result.value
}
