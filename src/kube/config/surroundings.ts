import type {Clock} from '../../model/clock.js'
import type {Secrets} from '../../model/secrets.js'
import type {Environment} from '../../net/proxy-rules.js'

/** What connecting needs from the process that it runs in. */
export interface Surroundings {
  env: Environment
  clock: Clock
  secrets: Secrets
  warn(message: string): void
  /** Asks GitHub for the job's ID token. Absent outside an action. */
  mintIdToken?: (audience: string) => Promise<string>
}
