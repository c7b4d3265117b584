import type {DeployerReport} from '../model/document.js'
import {keyOf} from '../model/kubernetes.js'
import type {Goal} from '../model/request.js'
import {compareText} from '../model/text.js'
import {findAbsences} from './absence.js'
import {conclude, type Conclusion} from './conclusion.js'
import {searchScopes, type FailingContainer, type ReconcileRequest} from './context.js'
import {DEPLOYER_KINDS} from './deployers/table.js'
import {judgeMatch, judgeNamed, type Entry, type EntryContext} from './entry.js'
import {findOverlap, withoutRepeats} from './overlap.js'
import {RemarkList} from './remarks.js'
import {attempt, Unavailable, type View} from './view.js'

export type Judgement = Conclusion & {
  deployments: DeployerReport[]
  warnings: string[]
  /** Whether something that the verdict needs could not be read. The deployments are then incomplete. */
  sight: 'clear' | 'loading' | 'blind'
  reconcileRequests: readonly ReconcileRequest[]
  failingContainers: readonly FailingContainer[]
}

/** One pass over all that the view holds. With `timeIsUp` it always ends in a verdict. */
export function judge(view: View, goal: Goal, timeIsUp: boolean): Judgement {
  const remarks = new RemarkList()
  const context = {view, goal, remarks, noMoreAttempts: timeIsUp || goal.failFast}
  const {matches, unsearched} = judgeMatches(context)
  const entries = [...matches, ...goal.workloads.map(ref => judgeNamed(ref, context))]
  const blocked = [...unsearched, ...entries.flatMap(entry => entry.blocked)]
  const absences = findAbsences(
    matches.map(({report}) => report),
    context
  )
  const conclusion = conclude({entries, absences, blocked, remarks, timeIsUp}, view, goal)
  return {
    ...conclusion,
    deployments: entries.map(({report}) => report),
    warnings: [...remarks.warnings],
    sight: blocked.length === 0 ? 'clear' : blocked.every(({why}) => why === 'loading') ? 'loading' : 'blind',
    reconcileRequests: goal.reconcile ? remarks.reconcileRequests : [],
    failingContainers: goal.podLogLines > 0 ? remarks.failingContainers : []
  }
}

function judgeMatches(context: EntryContext): {matches: readonly Entry[]; unsearched: Unavailable[]} {
  const unsearched: Unavailable[] = []
  const found = DEPLOYER_KINDS.flatMap(kind => {
    const matches = searchScopes(context.goal).flatMap(namespace => {
      const result = attempt(() => kind.find(namespace, context))
      if (!(result instanceof Unavailable)) return result
      if (result.why === 'forbidden') context.remarks.couldNotSearch(result)
      else unsearched.push(result)
      return []
    })
    return matches.sort((a, b) => compareText(keyOf(a.object), keyOf(b.object))).map(match => ({kind, match}))
  })
  const overlap = findOverlap(found, context)
  const entries = found.map(each => judgeMatch(each, overlap, context))
  return {matches: withoutRepeats(entries, overlap), unsearched}
}
