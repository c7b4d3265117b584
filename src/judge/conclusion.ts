import type {Goal} from '../model/request.js'
import type {Ending, Verdict} from '../model/verdict.js'
import {describe, formatDuration, listSome} from '../model/words.js'
import type {Absence} from './absence.js'
import {follows} from './deployers/kind.js'
import type {Entry} from './entry.js'
import type {RemarkList} from './remarks.js'
import {successReason} from './success.js'
import {mostSerious, type Unavailable, type View} from './view.js'

/** How the wait ends, or what it goes on for. */
export type Conclusion = Ending | {verdict: 'pending'; reason: string}

const WAYS_OUT: Record<Unavailable['where'], string> = {
  'all namespaces': "Grant that to the kubeconfig's user, or set the namespaces input to those that it may read",
  'one namespace': "Grant that to the kubeconfig's user",
  'workload cluster': 'Grant that, or turn remote-clusters off to leave the workloads there unverified'
}

interface Evidence {
  entries: readonly Entry[]
  absences: readonly Absence[]
  blocked: readonly Unavailable[]
  remarks: RemarkList
  timeIsUp: boolean
}

/** The verdicts in the order in which they can be known. Green comes last. */
export function conclude(evidence: Evidence, view: View, goal: Goal): Conclusion {
  const {entries, absences, blocked, remarks, timeIsUp} = evidence
  const waitOr = (verdict: Verdict, reason: string, atDeadline = reason): Conclusion =>
    timeIsUp ? {verdict, reason: atDeadline} : {verdict: 'pending', reason}

  const failures = entries.filter(({report}) => report.state === 'failed')
  if (failures.length > 0) return {verdict: 'rollout_failed', reason: sayFirst(failures)}

  const denial = blocked.find(({why}) => why === 'forbidden')
  if (denial) return forbidden(denial, remarks)
  const obstacle = mostSerious(blocked)
  if (obstacle) return waitOr('remote_error', obstacle.message, `could not tell when time ran out: ${obstacle.message}`)

  const following = entries.filter(({report}) => follows(report))
  const deployed = following.some(({report}) => report.chart !== '')
  const lacking = goal.chartsNamed || !deployed ? absences : []
  const [deniedSearch] = remarks.deniedSearches
  if (deniedSearch && absences.some(({unmatched}) => unmatched)) return forbidden(deniedSearch, remarks)

  const unfinished = entries.filter(({report}) => report.state === 'progressing')
  const moving = unfinished.filter(({awaitsPerson}) => !(awaitsPerson && goal.onPause === 'succeed'))
  if (lacking.length === 0 && (moving.length === 0 || timeIsUp)) noteStragglers(evidence)

  const objections = lacking.length > 0 ? lacking.map(({why}) => why) : goal.strict ? strictObjections(remarks) : []
  // The time counts while others still roll out, but they may yet bring what is lacking.
  const waitedEnough = objections.length > 0 && view.heldFor('not applicable', goal.followTimeoutMs)
  if (moving.length > 0) {
    return waitOr(
      'timeout',
      sayFirst(moving),
      `not rolled out after ${formatDuration(goal.timeoutMs)}: ${sayFirst(moving)}`
    )
  }
  if (objections.length > 0) {
    const objection = objections.join('; ')
    const limit = `follow-timeout (${formatDuration(Math.min(goal.followTimeoutMs, goal.timeoutMs))})`
    if (waitedEnough || timeIsUp) return {verdict: 'not_applicable', reason: `${objection}; no change within ${limit}`}
    return {verdict: 'pending', reason: `${objection}; waiting up to ${limit} for that to change`}
  }

  if (!view.heldFor(`green with ${[...remarks.restartMarks].sort().join()}`, goal.stableForMs)) {
    const period = `stable-for (${formatDuration(goal.stableForMs)})`
    return waitOr(
      'timeout',
      `rolled out; watching it hold for ${period}`,
      `rolled out, but time ran out before it had held for ${period}`
    )
  }
  if (unfinished.length > 0)
    return {verdict: 'paused', reason: `all that is left awaits a person: ${sayFirst(unfinished)}`}
  return {
    verdict: 'rolled_out',
    reason: successReason(
      following.map(({report}) => report),
      goal
    )
  }
}

/** What is left behind while something else follows. Said only at the end, as a pin may be about to move. */
function noteStragglers({entries, absences, remarks}: Evidence): void {
  for (const {report} of entries)
    if (!follows(report)) remarks.doubt(`${describe(report)} is left out: ${report.message}`)
  for (const {unmatched, why} of absences) if (unmatched) remarks.warn(why)
}

function strictObjections({doubts}: RemarkList): string[] {
  return doubts.size > 0 ? [`strict refuses this: ${listSome([...doubts], 2)}`] : []
}

function forbidden({message, where}: Unavailable, remarks: RemarkList): Ending {
  remarks.withdraw(message)
  return {verdict: 'usage', reason: `${message}. ${WAYS_OUT[where]}.`}
}

function sayFirst(entries: readonly Entry[]): string {
  return listSome(
    entries.map(({report}) => `${describe(report)}: ${report.message}`),
    1
  )
}
