import type {ObjectRef} from './kubernetes.js'
import {listSome} from './words.js'

export interface ChartTarget {
  type: 'chart'
  name: string
  /** Bare: `1.2.3`. Empty until the release wait has found it. */
  version: string
  /** Whether the user named it. A defaulted chart that nothing deploys is only a warning. */
  named: boolean
  /** The URL of the repository that releases it, where it may lie in any folder. Empty when unknown. */
  repository: string
  /** What the release wait found in `chart-repository`. The address is the chart's for OCI, else the repository's. */
  published?: {address: string; digest: string}
}

export interface RevisionTarget {
  type: 'revision'
  /** As the user gave it, until the release wait has found the full SHA. */
  commit: string
  /** `https://github.com/owner/name`. */
  repository: string
}

export interface ObjectTarget {
  type: 'object'
  ref: ObjectRef
}

/** One thing that the user awaits. */
export type Target = ChartTarget | RevisionTarget | ObjectTarget

/** Which of the deployments of a target count. */
export interface Selection {
  /** Empty for all. */
  namespaces: string[]
}

/** How patiently and strictly to judge. Each field is the input of that name. */
export interface Policy {
  timeoutMs: number
  followTimeoutMs: number
  stableForMs: number
  reconcile: boolean
  failFast: boolean
  strict: boolean
  allowUnverified: boolean
  onPause: 'wait' | 'succeed' | 'fail'
  remoteClusters: boolean
  podLogLines: number
}

/** What has to be true on a cluster. */
export interface Goal {
  targets: Target[]
  selection: Selection
  policy: Policy
}

export function chartsAmong(targets: readonly Target[]): ChartTarget[] {
  return targets.filter(target => target.type === 'chart')
}

export function revisionAmong(targets: readonly Target[]): RevisionTarget | undefined {
  return targets.find(target => target.type === 'revision')
}

/** `shop, cart 1.2.0`: each version once, after the charts that have it. */
export function describeCharts(charts: readonly ChartTarget[], spell = (version: string) => version): string {
  const namesAt = (version: string): string[] => charts.filter(chart => chart.version === version).map(({name}) => name)
  const versions = new Set(charts.map(({version}) => version))
  return [...versions].map(version => `${listSome(namesAt(version))} ${spell(version)}`).join(' and ')
}
