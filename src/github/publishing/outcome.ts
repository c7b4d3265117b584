import {hasEnded, type Snapshot} from '../../model/snapshot.js'
import {passes, type Ending, type Verdict} from '../../model/verdict.js'
import {shortCommit} from '../../model/words.js'
import {fitLine} from '../text.js'
import type {Renderers} from './scene.js'

export const LONGEST_DESCRIPTION = 140
/** These say nothing about the release itself. */
const COULD_NOT_TELL: readonly Verdict[] = ['usage', 'auth_required', 'remote_error', 'cancelled', 'unverified']

/** What a commit status or a deployment's status says. */
export interface Outcome {
  state: 'pending' | 'success' | 'failure' | 'error'
  description: string
}

/** As much of an ending as the post step is told. */
export type BareEnding = Partial<Pick<Ending, 'verdict' | 'allowed' | 'caveats'>>

export function bareEndingOf(ending: Ending | undefined): BareEnding {
  const {verdict, allowed, caveats = []} = ending ?? {}
  return {verdict, ...(allowed && {allowed}), ...(caveats.length > 0 && {caveats})}
}

export function outcomeOf(snapshot: Snapshot, render: Renderers, fleet?: readonly Snapshot[]): Outcome {
  if (hasEnded(snapshot)) {
    return {
      state: stateOf(snapshot.verdict, snapshot.allowed),
      description: fitLine(render.headline(snapshot, fleet), LONGEST_DESCRIPTION)
    }
  }
  // A pending status is written once, so it says only what stays true for the whole wait.
  const awaited = snapshot.version || shortCommit(snapshot.revision)
  const description = awaited ? `Waiting for ${awaited} to roll out` : 'Waiting for the rollout'
  return {state: 'pending', description: fitLine(description, LONGEST_DESCRIPTION)}
}

/** For when no more than the verdict is known, or not even that. */
export function bareOutcome({verdict, allowed, caveats = []}: BareEnding): Outcome {
  if (!verdict) return {state: 'error', description: 'The wait was stopped before it reached a verdict'}
  const notes = allowed ? ['allowed to pass', ...caveats] : caveats
  const description = `The wait ended with the verdict ${verdict}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`
  return {state: stateOf(verdict, allowed), description: fitLine(description, LONGEST_DESCRIPTION)}
}

function stateOf(verdict: Verdict, allowed: boolean | undefined): Outcome['state'] {
  if (passes(verdict, allowed)) return 'success'
  return COULD_NOT_TELL.includes(verdict) ? 'error' : 'failure'
}
