import {
  failed,
  flagKey,
  namespaceOf,
  needsPerson,
  progressing,
  replacing,
  rolledOut,
  specIdOf,
  timerKey,
  warningEvents
} from '../../judge/api/index.js'
import type {Context, WorkloadKind, WorkloadStatus} from '../../judge/api/index.js'
import {formatDuration} from '../../model/words.js'
import {daemonSet} from '../core/daemon-set.js'
import {deployment} from '../core/deployment.js'
import {complaintsOf} from './complaints.js'
import {pairOf, type Half, type Pair} from './pair.js'
import {describeAnalysis, progressOf, type Relevance} from './progress.js'
import {canaries, intervalOf, phaseOf, services, type Canary} from './resources.js'

// Flagger makes a few API calls between the start of its look and its status write.
const LOOK_TAKES_MS = 5_000

const ANALYSED = flagKey()
const SAME_PHASE = timerKey()

export const flaggerCanary: WorkloadKind<Canary> = {
  role: 'workload',
  resource: canaries,
  alsoReads: [deployment.resource, daemonSet.resource, services, warningEvents],
  judge,
  newPods(canary, context) {
    const {target, primary, difference} = pairOf(canary, context)
    const analysing = ['Progressing', 'WaitingPromotion'].includes(phaseOf(canary))
    return (analysing || difference ? target : primary).newPods()
  },
  replaces: replacing<Canary>(({spec}) => spec?.targetRef)
}

/** A Canary has no observed generation: until Flagger's next look, its phase is that of the run before. */
interface CanaryRun extends Pair {
  canary: Canary
  context: Context
  /** Whether the phase is known to be about the target as it is now. */
  isCurrent: boolean
  /** Whether Flagger has had time to look at the target, and left the phase as it is. */
  outlastedLook(): boolean
}

function judge(canary: Canary, context: Context): WorkloadStatus {
  const {memory} = context
  const pair = pairOf(canary, context)
  if (pair.fingerprint === undefined) return progressing(`its target, ${pair.target.title}, does not exist`)

  const id = specIdOf(canary, pair.fingerprint)
  const phase = phaseOf(canary)
  // A change restarts an analysis, so whatever follows one is about the present target. Not so after Promoting.
  const isCurrent = memory.seen(ANALYSED, id, phase === 'Progressing' || phase === 'Initializing')
  const run: CanaryRun = {
    ...pair,
    canary,
    context,
    isCurrent,
    outlastedLook: () => memory.heldFor(SAME_PHASE, `${id} ${phase}`, intervalOf(canary) + LOOK_TAKES_MS)
  }

  const judgement = stateOf(run)
  const progressive = progressOf(canary, id, relevanceOf(run, judgement), memory)
  if (judgement.state === 'paused') progressive.pause = {reason: canary.spec?.suspend ? 'Suspended' : phase, endsAt: ''}
  return {...judgement, progressive}
}

function relevanceOf(run: CanaryRun, {state}: WorkloadStatus): Relevance {
  const current = phaseOf(run.canary) === 'Failed' ? state === 'failed' : run.isCurrent || !run.difference
  const heldAtGate = phaseOf(run.canary) === 'WaitingPromotion' && state === 'paused'
  return current || heldAtGate ? 'this run' : 'an earlier run'
}

function stateOf(run: CanaryRun): WorkloadStatus {
  const {canary, difference, primary} = run
  const phase = phaseOf(canary)
  const atRest = ['Initialized', 'Succeeded', 'Failed'].includes(phase)
  if (canary.spec?.suspend && (!atRest || difference !== '')) {
    return needsPerson('it is suspended, so Flagger promotes nothing', 'Set `spec.suspend: false` on the Canary.')
  }
  switch (phase) {
    case 'Initializing':
      return unfinished(primary, 'Flagger is creating the primary') ?? progressing('Flagger is creating the primary')
    case 'Progressing':
      return analysing(run)
    case 'Waiting':
      return gated(run, 'confirm-rollout', 'awaiting approval to start')
    case 'WaitingPromotion':
      return gated(run, 'confirm-promotion', 'awaiting promotion')
    case 'Promoting':
    case 'Finalising':
      if (difference && !run.isCurrent) return progressing('Flagger is still promoting an earlier template')
      return underway('promoting', primary, '')
    case 'Initialized':
    case 'Succeeded':
      return promoted(run)
    case 'Failed':
      return rolledBack(run)
    default:
      return progressing(`it is ${phase}`)
  }
}

function analysing({canary, target, context}: CanaryRun): WorkloadStatus {
  const {failedChecks = 0} = canary.status ?? {}
  const at = describeAnalysis(canary)
  const allowed = canary.spec?.analysis?.threshold ?? 1
  const complaint = failedChecks > 0 ? complaintsOf(canary, context).at(-1) : undefined
  const checks =
    failedChecks > 0 ? `${failedChecks} of ${allowed} failed checks${complaint ? `: ${complaint}` : ''}` : ''
  return underway(at ? `analysing at ${at}` : 'starting the analysis', target, checks)
}

/** Only Flagger ends a run, so trouble with the pods is shown and decides nothing. */
function underway(activity: string, half: Half, detail: string): WorkloadStatus {
  const {message, replicas} = half.judge()
  return {
    ...progressing([activity, message && `${half.title}: ${message}`, detail].filter(Boolean).join('; ')),
    replicas
  }
}

function gated(run: CanaryRun, type: string, message: string): WorkloadStatus {
  const names = run.canary.spec?.analysis?.webhooks?.filter(hook => hook.type === type).map(({name}) => name) ?? []
  const gate = [`the ${type} webhook`, names.join(', ')].filter(Boolean).join(' ')
  // The gate may be an earlier template's, or a program's that says yes the next time it is asked.
  if (!run.outlastedLook()) return progressing(`${gate} has not approved yet`)
  return needsPerson(`${message}: ${gate} does not approve`, `Open the gate behind ${gate}.`)
}

function promoted(run: CanaryRun, note = ''): WorkloadStatus {
  const {canary, difference, primary, target} = run
  if (difference) {
    return progressing(`${awaitedLook(canary)}: ${primary.title} differs from ${target.title} at ${difference}`)
  }
  const waiting = unfinished(primary, 'promoted')
  if (waiting) return waiting

  // A change to a tracked ConfigMap or Secret starts a run too, and we read neither.
  const unseen = difference === undefined || tracksConfigs(canary)
  if (unseen && canary.spec?.suspend) {
    const name = `${namespaceOf(canary)}/${canary.metadata.name}`
    run.context.remarks.unverified(
      `Canary ${name} is suspended: a change to its ConfigMaps or Secrets is not promoted`,
      'Set `spec.suspend: false` on the Canary.'
    )
  } else if (unseen && !run.isCurrent && !run.outlastedLook()) {
    const what = difference === undefined ? target.title : 'a ConfigMap or Secret that it tracks'
    return progressing(`${awaitedLook(canary)}, in case ${what} has changed`)
  }
  const judgement = primary.judge()
  return {...rolledOut(note || judgement.note), replicas: judgement.replicas}
}

function rolledBack(run: CanaryRun): WorkloadStatus {
  const {canary, context, difference} = run
  const {lastAppliedSpec, lastPromotedSpec} = canary.status ?? {}
  // Going back to the promoted template starts no run, so Failed stays although the primary is right.
  const onPromoted = difference === '' && Boolean(lastPromotedSpec) && lastAppliedSpec === lastPromotedSpec
  if (onPromoted && !tracksConfigs(canary) && run.primary.judge().state !== 'failed') {
    return promoted(run, 'back on the promoted template; phase Failed is left from an earlier run')
  }
  if (!run.isCurrent && !run.outlastedLook()) {
    return progressing(`${awaitedLook(canary)}: phase Failed may be left from an earlier run`)
  }
  const outcome = onPromoted
    ? 'its last run failed; the primary has this pod template, but may lack a change to its ConfigMaps or Secrets'
    : 'Flagger gave up on it and did not complete the promotion'
  const command = `kubectl describe canary ${canary.metadata.name} -n ${namespaceOf(canary)}`
  return failed(
    [outcome, complaintsOf(canary, context).join('; ')].filter(Boolean).join(': '),
    `See \`${command}\`. Flagger tries again only after the next change to ${run.target.title} or its configuration.`
  )
}

/** The primary's own state, unless it has rolled out. */
function unfinished(primary: Half, activity: string): WorkloadStatus | undefined {
  const judgement = primary.judge()
  if (judgement.state === 'rolled_out') return undefined
  return {...judgement, message: `${activity}; ${primary.title}: ${judgement.message}`}
}

function tracksConfigs({status}: Canary): boolean {
  return Object.keys(status?.trackedConfigs ?? {}).length > 0
}

function awaitedLook(canary: Canary): string {
  return `waiting for Flagger's next look (every ${formatDuration(intervalOf(canary))})`
}
