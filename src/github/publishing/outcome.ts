import {hasEnded, type Snapshot} from '../../model/snapshot.js'
import {passes, type Verdict} from '../../model/verdict.js'
import {shortCommit} from '../../model/words.js'
import {fitLine} from '../text.js'
import type {Renderers} from './scene.js'

export const LONGEST_DESCRIPTION = 140
/** These say nothing about the release itself. */
const COULD_NOT_TELL: readonly Verdict[] = ['usage', 'auth_required', 'remote_error', 'cancelled']

/** What a commit status or a deployment's status says. */
export interface Outcome {
  state: 'pending' | 'success' | 'failure' | 'error'
  description: string
}

export function outcomeOf(snapshot: Snapshot, render: Renderers): Outcome {
  if (hasEnded(snapshot)) {
    return {state: stateOf(snapshot.verdict), description: fitLine(render.headline(snapshot), LONGEST_DESCRIPTION)}
  }
  // A pending status is written once, so it says only what stays true for the whole wait.
  const awaited = snapshot.version || shortCommit(snapshot.revision)
  const description = awaited ? `Waiting for ${awaited} to roll out` : 'Waiting for the rollout'
  return {state: 'pending', description: fitLine(description, LONGEST_DESCRIPTION)}
}

/** For when no more than the verdict is known, or not even that. */
export function bareOutcome(verdict: Verdict | undefined): Outcome {
  if (!verdict) return {state: 'error', description: 'The wait was stopped before it reached a verdict'}
  return {state: stateOf(verdict), description: `The wait ended with the verdict ${verdict}`}
}

function stateOf(verdict: Verdict): Outcome['state'] {
  if (passes(verdict)) return 'success'
  return COULD_NOT_TELL.includes(verdict) ? 'error' : 'failure'
}
