import {messageOf} from '../../model/errors.js'
import {failedAs} from '../errors.js'
import type {Fate} from './status-history.js'
import type {Feature} from './task.js'

export interface Log {
  warn(message: string): void
  notice(message: string): void
}

interface Wording {
  loss: string
  permission: string
  /** How to do without. */
  optOut?: string
}

const WORDING: Record<Feature, Wording> = {
  'commit look-up': {loss: 'The released commit could not be looked up', permission: 'contents: read'},
  'pull request look-up': {loss: 'The pull request could not be looked up', permission: 'pull-requests: read'},
  comment: {
    loss: 'The pull request comment could not be posted',
    permission: 'pull-requests: write',
    optOut: 'set `comment: false`'
  },
  status: {loss: 'The commit status could not be set', permission: 'statuses: write', optOut: 'set `check: false`'},
  deployment: {
    loss: 'The deployment could not be recorded',
    permission: 'deployments: write',
    optOut: 'leave out `environment`'
  }
}

const RESTRICTED_HINT =
  ' A run for a pull request from a fork or from Dependabot gets a read-only token: wait after the merge instead.'

export const FATE_NOTICES: Partial<Record<Fate, string>> = {
  outranked:
    'Another job reports under the same installation and name, and the worst result is the one on show. Give each its own `name` to see them all.',
  replaced: 'A newer run has reported under the same installation and name, so its reports were left as they are.'
}

/** Says once for each feature why it does not work, however many writes fail. */
export class Warnings {
  private readonly said = new Set<string>()

  constructor(
    private readonly log: Pick<Log, 'warn'>,
    private readonly restricted = false
  ) {}

  failed(feature: Feature, error: unknown): void {
    const badToken = failedAs(error, 'unauthorized')
    const topic = badToken ? 'token' : feature
    if (this.said.has(topic)) return
    this.said.add(topic)
    const loss = badToken ? 'Reporting to GitHub failed' : WORDING[feature].loss
    this.log.warn(`${loss}: ${messageOf(error).replace(/\.$/, '')}.${this.advice(WORDING[feature], error)}`)
  }

  private advice({permission, optOut}: Wording, error: unknown): string {
    if (failedAs(error, 'unauthorized')) return ' `github-token` is wrong or has expired; an app token lasts an hour.'
    // GitHub hides from some tokens what they may not use.
    if (!failedAs(error, 'forbidden', 'not_found')) return ''
    const wayOut = ` Give the job the permission \`${permission}\`${optOut ? `, or ${optOut}` : ''}.`
    return wayOut + (this.restricted ? RESTRICTED_HINT : '')
  }
}
