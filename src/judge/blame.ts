import type {KubeObject} from '../model/kubernetes.js'
import type {Contents} from './deployers/kind.js'
import {timeOf} from './objects.js'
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
}

export function blameFor({metadata}: KubeObject, {holds, release, appliedSince}: Contents): Blame {
  const releasedAt = release?.startedAt ?? appliedSince
  if (holds === 'wanted') return {spec: 'wanted', releasedAt}
  if (holds !== 'applying') return {spec: 'other'}
  // What a hook's failure means is for the deployer to say, which may run it again.
  if (!release || isHook({metadata})) return {spec: 'either', releasedAt}
  const chart = metadata.labels?.['helm.sh/chart']?.split('_')[0] ?? ''
  const applied = chart.endsWith(`-${release.version}`) || chart.endsWith(`-v${release.version}`)
  return {spec: applied ? 'wanted' : 'either', releasedAt}
}

export function isHook({metadata}: KubeObject): boolean {
  return metadata.annotations?.['helm.sh/hook'] !== undefined
}

/** False where either time is unknown. */
export function predates(timestamp: string | undefined, {releasedAt = -Infinity}: Blame): boolean {
  return (timeOf(timestamp) ?? Infinity) < releasedAt - CLOCK_SLACK_MS
}

/** Takes back a failure or pause that may be another version's. */
export function limitedTo({spec}: Blame, judgement: WorkloadJudgement): WorkloadJudgement {
  return spec === 'wanted' || judgement.state === 'rolled_out' ? judgement : {...judgement, state: 'progressing'}
}
