import {within, type Clock} from '../../model/clock.js'
import {InputError, messageOf} from '../../model/errors.js'
import {ClusterError} from '../cluster.js'
import type {Surroundings} from '../config/surroundings.js'
import {unlessAborted} from '../../net/abort.js'
import {isSendable, lifetime, tokenExpiry, type CredentialSource} from './credential.js'
import {maskValue} from './mask.js'

// GitHub answers within a second. All requests share one minting, so a hung one must end.
const MINT_TIMEOUT_MS = 15_000

/** The job's own ID token. Throws at once if the job may not have one. */
export function oidcSource(audience: string, {env, clock, secrets, mintIdToken}: Surroundings): CredentialSource {
  if (!mintIdToken || !env.ACTIONS_ID_TOKEN_REQUEST_URL) {
    throw new InputError(
      'oidc-audience',
      'this is not a GitHub Actions job that may ask for an OIDC token. Add `id-token: write` to its `permissions`. ' +
        'A pull request from a fork never gets it.'
    )
  }
  return {
    description: "the job's OIDC token",
    advice: `Check that the API server trusts GitHub's issuer, accepts the audience "${audience}" and admits this repository.`,
    async obtain(signal) {
      try {
        const token = (await inTime(mintIdToken(audience), clock, signal)).trim()
        maskValue(token, secrets)
        if (!isSendable(token)) throw new Error('its answer holds no token')
        return {authorization: `Bearer ${token}`, ...lifetime(clock.now(), tokenExpiry(token))}
      } catch (error) {
        // The permission is there, so this is GitHub's trouble and may pass.
        const cause = secrets.redact(messageOf(error)).replace(/\s+/g, ' ').trim()
        throw new ClusterError('unreachable', `GitHub did not issue the job's OIDC token: ${cause}`)
      }
    }
  }
}

function inTime(minting: Promise<string>, clock: Clock, signal: AbortSignal): Promise<string> {
  return within(clock, MINT_TIMEOUT_MS, signal, limit => unlessAborted(minting, limit, () => new Error('no answer')))
}
