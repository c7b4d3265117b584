import type {Clock} from '../../model/clock.js'
import type {Credential, CredentialSource} from './credential.js'

// How long a credential that could not be renewed early stays in use before the next try.
const RENEWAL_PAUSE_MS = 10_000

/** Keeps one source's credential fresh. However many requests need a new one, the source is asked once. */
export class Credentials {
  private latest: Credential | undefined
  private renewAt = Infinity
  private renewal: Promise<Credential> | undefined
  private stop: AbortController | undefined
  private holders = 0

  constructor(
    readonly source: CredentialSource,
    private readonly clock: Clock
  ) {}

  get renewing(): boolean {
    return this.renewal !== undefined
  }

  current(): Promise<Credential> {
    if (this.latest && this.clock.now() < this.renewAt) return Promise.resolve(this.latest)
    this.renewal ??= this.renew().finally(() => (this.renewal = undefined))
    return this.renewal
  }

  /** The server refused this one. If another request has replaced it already, nothing changes. */
  discard(refused: Credential): void {
    if (this.latest === refused) this.latest = undefined
  }

  /** Returns the function that lets go. When the last holder has, a renewal under way is stopped. */
  hold(): () => void {
    this.holders++
    return () => {
      if (--this.holders === 0) this.stop?.abort()
    }
  }

  private async renew(): Promise<Credential> {
    this.stop = new AbortController()
    try {
      this.latest = await this.source.obtain(this.stop.signal)
      this.renewAt = this.latest.renewAt ?? Infinity
    } catch (error) {
      const expiresAt = this.latest?.expiresAt ?? Infinity
      if (!this.latest || this.clock.now() >= expiresAt) throw error
      this.renewAt = Math.min(this.clock.now() + RENEWAL_PAUSE_MS, expiresAt)
    }
    return this.latest
  }
}
