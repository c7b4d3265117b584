import type {Judgement} from '../judge/pass.js'
import type {DeployerReport, Span} from '../model/document.js'
import {Timeline} from './timeline.js'

/** Where the wait on one cluster stands. */
export interface Progress {
  reason: string
  warnings: string[]
  deployments: DeployerReport[]
  timeline: Span[]
}

/** Keeps the last good picture of the cluster, and tells when it changes. */
export class ProgressKeeper {
  current: Progress = {reason: 'reading the cluster', warnings: [], deployments: [], timeline: []}
  private readonly timeline = new Timeline()
  private told = ''

  constructor(private readonly onProgress: (progress: Progress) => void) {}

  take({reason, warnings, deployments, sight}: Judgement, now: number): void {
    // A pass that could not see has lost the deployments, not found them gone.
    const known = this.current.deployments
    const lost =
      sight !== 'clear' && sizeOf(deployments) < sizeOf(known) && !deployments.some(({state}) => state === 'failed')
    if (!lost) this.timeline.observe(deployments, now)
    this.current = {reason, warnings, deployments: lost ? known : deployments, timeline: this.timeline.spans}
  }

  /** `outage` stands in for the reason while the picture is stale. */
  tell(extraWarnings: readonly string[], outage: string | undefined): void {
    const progress = {...this.current, warnings: [...this.current.warnings, ...extraWarnings]}
    if (outage !== undefined) progress.reason = `trying again: ${outage}`
    const text = JSON.stringify(progress)
    if (text !== this.told) this.onProgress(progress)
    this.told = text
  }
}

function sizeOf(deployments: readonly DeployerReport[]): number {
  return deployments.reduce((size, {workloads}) => size + 1 + workloads.length, 0)
}
