import type {
  ICanaryStatus,
  IExperimentStatus,
  IStepPluginStatus
} from '@kubernetes-models/argo-rollouts/argoproj.io/v1alpha1'

/** A plugin's own `status` is arbitrary and may be sensitive, so it is never kept. */
export type StepPluginReport = Omit<IStepPluginStatus, 'status'>

export type CanaryReport = Omit<ICanaryStatus, 'stepPluginStatuses'> & {stepPluginStatuses?: StepPluginReport[]}

export type ExperimentReport = IExperimentStatus & {name: string}

export interface StepReport {
  /** `set weight 20%`, `pause 30s`, `plugin acme/drain`. */
  description: string
  state: 'done' | 'current' | 'to_come' | 'aborted' | 'skipped'
}

export interface PauseReport {
  reason: string
  /** When it ends by itself. Empty when it needs a person. */
  endsAt: string
}

export interface TrafficShare {
  role: 'canary' | 'stable' | 'additional'
  /** Empty where no Service is named. */
  service: string
  percent: number
}

export interface FailedMetric {
  analysisRun: string
  metric: string
  phase: string
  /** The value of the last measurement that went wrong. */
  measurement: string
  message: string
}

/** Where an Argo Rollout or a Flagger Canary stands, worked out for people. */
export interface ProgressiveReport {
  strategy: 'canary' | 'blue-green' | 'flagger'
  phase: string
  steps: StepReport[]
  traffic: TrafficShare[]
  /** Whether the shares are only what the pod counts approximate, for want of a traffic router. */
  trafficApproximate: boolean
  pause?: PauseReport
  failedMetrics: FailedMetric[]
}
