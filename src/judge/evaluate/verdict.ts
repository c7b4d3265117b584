import type {Target} from '../../model/goal.js'
import type {Ending, Verdict} from '../../model/verdict.js'
import {describe, formatDuration, listSome} from '../../model/words.js'
import {follows, mostSerious, timerKey, type Context, type Remarks, type Unavailable} from '../api/index.js'
import {findAbsences, type Absence} from './absence.js'
import {successReason} from './claims.js'
import type {Folded} from './fold.js'

/** How the wait ends, or what it goes on for. */
export type Conclusion = Ending | {verdict: 'pending'; reason: string}

const WAYS_OUT: Record<Unavailable['where'], string> = {
  'all namespaces': "Grant that to the kubeconfig's user, or set the namespaces input to those that it may read",
  'one namespace': "Grant that to the kubeconfig's user",
  'workload cluster': 'Grant that, or turn remote-clusters off to leave the workloads there unverified'
}

const NOT_APPLICABLE = timerKey()
const GREEN = timerKey()

interface Evidence {
  targets: readonly Target[]
  deployments: readonly Folded[]
  blocked: readonly Unavailable[]
  timeIsUp: boolean
}

/** The verdicts in the order in which they can be known. Green comes last. */
export function conclude({targets, deployments, blocked, timeIsUp}: Evidence, context: Context): Conclusion {
  const {memory, remarks, policy} = context
  const absences = findAbsences(targets, deployments, context)
  const waitOr = (verdict: Verdict, reason: string, atDeadline = reason): Conclusion =>
    timeIsUp ? {verdict, reason: atDeadline} : {verdict: 'pending', reason}

  const failures = deployments.filter(({report}) => report.state === 'failed')
  if (failures.length > 0) return {verdict: 'rollout_failed', reason: sayFirst(failures)}

  const denial = blocked.find(({why}) => why === 'forbidden')
  if (denial) return forbidden(denial, remarks)
  const obstacle = mostSerious(blocked)
  if (obstacle) return waitOr('remote_error', obstacle.message, `could not tell when time ran out: ${obstacle.message}`)

  const following = deployments.filter(({report}) => follows(report))
  const deployed = following.some(({target}) => target.type === 'chart')
  const lacking = absences.filter(({target}) => target.type !== 'chart' || target.named || !deployed)
  const [deniedSearch] = remarks.deniedSearches
  if (deniedSearch && absences.some(({unmatched}) => unmatched)) return forbidden(deniedSearch, remarks)

  const unfinished = deployments.filter(({report}) => report.state === 'progressing')
  const moving = unfinished.filter(({awaitsPerson}) => !(awaitsPerson && policy.onPause === 'succeed'))
  if (lacking.length === 0 && (moving.length === 0 || timeIsUp)) noteStragglers(deployments, absences, remarks)

  const objections = lacking.length > 0 ? lacking.map(({why}) => why) : policy.strict ? strictObjections(remarks) : []
  // The time counts while others still roll out, but they may yet bring what is lacking.
  const waitedEnough = objections.length > 0 && memory.heldFor(NOT_APPLICABLE, '', policy.followTimeoutMs)
  if (moving.length > 0) {
    return waitOr(
      'timeout',
      sayFirst(moving),
      `not rolled out after ${formatDuration(policy.timeoutMs)}: ${sayFirst(moving)}`
    )
  }
  if (objections.length > 0) {
    const objection = objections.join('; ')
    const limit = `follow-timeout (${formatDuration(Math.min(policy.followTimeoutMs, policy.timeoutMs))})`
    if (waitedEnough || timeIsUp) return {verdict: 'not_applicable', reason: `${objection}; no change within ${limit}`}
    return {verdict: 'pending', reason: `${objection}; waiting up to ${limit} for that to change`}
  }

  const restarts = deployments.flatMap(deployment => deployment.restarts)
  if (!memory.heldFor(GREEN, restarts.sort().join(), policy.stableForMs)) {
    const period = `stable-for (${formatDuration(policy.stableForMs)})`
    return waitOr(
      'timeout',
      `rolled out; watching it hold for ${period}`,
      `rolled out, but time ran out before it had held for ${period}`
    )
  }
  if (unfinished.length > 0)
    return {verdict: 'paused', reason: `all that is left awaits a person: ${sayFirst(unfinished)}`}
  return {verdict: 'rolled_out', reason: successReason(following, targets)}
}

/** What is left behind while something else follows. Said only at the end, as a pin may be about to move. */
function noteStragglers(deployments: readonly Folded[], absences: readonly Absence[], remarks: Remarks): void {
  for (const {report} of deployments)
    if (!follows(report)) remarks.object(`${describe(report)} is left out: ${report.message}`)
  for (const {unmatched, why} of absences) if (unmatched) remarks.warn(why)
}

function strictObjections({objections}: Remarks): string[] {
  return objections.size > 0 ? [`strict refuses this: ${listSome([...objections], 2)}`] : []
}

function forbidden(denial: Unavailable, remarks: Remarks): Ending {
  remarks.withdraw(denial)
  return {verdict: 'usage', reason: `${denial.message}. ${WAYS_OUT[denial.where]}.`}
}

function sayFirst(deployments: readonly Folded[]): string {
  return listSome(
    deployments.map(({report}) => `${describe(report)}: ${report.message}`),
    1
  )
}
