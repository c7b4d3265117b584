import type {Clock} from '../../model/clock.js'
import type {Secrets} from '../../model/secrets.js'

/** What connecting needs from the process that it runs in. */
export interface Surroundings {
  env: NodeJS.ProcessEnv
  clock: Clock
  secrets: Secrets
  warn(message: string): void
  /** Asks GitHub for the job's ID token. Absent outside an action. */
  mintIdToken?: (audience: string) => Promise<string>
}
