import type {KubeObject} from '../model/kubernetes.js'
import type {Contents, DeployerJudgement} from './deployers/kind.js'
import {timeOf} from './objects.js'
import type {View} from './view.js'
import type {WorkloadJudgement} from './workloads/kind.js'

// Timestamps have whole seconds, and come from the clocks of different machines.
const CLOCK_SLACK_MS = 2_000

/** How much of a workload's trouble is the awaited version's. */
export interface Blame {
  /**
   * Whose spec it has. With `either`, only pods made since the release began say anything.
   * With `other`, its trouble holds the wait up and is explained, but ends nothing.
   */
  spec: 'wanted' | 'either' | 'other'
  /** When the release of that version began, where the deployer tells. */
  releasedAt?: number
  /** Changes when its deployer, or one above that, starts or finishes: each may change what the workload depends on. */
  phase?: string
}

/** `above`: the phase of the deployers that apply this one. */
export function blameFor(object: KubeObject, deployer: DeployerJudgement, above: string): Blame {
  const spec = whoseSpec(object, deployer.contents)
  const releasedAt = spec === 'other' ? undefined : startOf(deployer.contents)
  return {spec, releasedAt, phase: above + phaseOf(deployer)}
}

/** One deployer's part of a phase. */
export function phaseOf({state, contents}: DeployerJudgement): string {
  return `, ${state === 'rolled_out' ? 'after' : 'during'} ${startOf(contents) ?? 0}`
}

function startOf({release, appliedSince}: Contents): number | undefined {
  return release?.startedAt ?? appliedSince
}

function whoseSpec({metadata}: KubeObject, {holds, release}: Contents): Blame['spec'] {
  if (holds === 'wanted') return 'wanted'
  if (holds !== 'applying') return 'other'
  // What a hook's failure means is for the deployer to say, which may run it again.
  if (!release || isHook({metadata})) return 'either'
  const chart = metadata.labels?.['helm.sh/chart']?.split('_')[0] ?? ''
  const applied = chart.endsWith(`-${release.version}`) || chart.endsWith(`-v${release.version}`)
  return applied ? 'wanted' : 'either'
}

export function isHook({metadata}: KubeObject): boolean {
  return metadata.annotations?.['helm.sh/hook'] !== undefined
}

/** False where either time is unknown. */
export function predates(timestamp: string | undefined, {releasedAt = -Infinity}: Blame): boolean {
  return (timeOf(timestamp) ?? Infinity) < releasedAt - CLOCK_SLACK_MS
}

/**
 * The view for a workload's judge: what it saw, and for how long, counts only in the same phase of the same release.
 * Otherwise a hold could run out during a slow hook, before anything is applied. Details only explain, and are kept.
 */
export function inPhase({spec, phase = ''}: Blame, view: View): View {
  const phased = (fact: string): string => `${fact} (${spec} spec${phase})`
  return {
    ...view,
    heldFor: (fact, ms, since) => view.heldFor(phased(fact), ms, since),
    remember(fact, detail) {
      view.remember(fact, detail)
      view.remember(phased(fact))
    },
    remembers: fact => view.remembers(phased(fact))
  }
}

/** Takes back a failure or pause that may be another version's. */
export function limitedTo({spec}: Blame, judgement: WorkloadJudgement): WorkloadJudgement {
  return spec === 'wanted' || judgement.state === 'rolled_out' ? judgement : {...judgement, state: 'progressing'}
}
