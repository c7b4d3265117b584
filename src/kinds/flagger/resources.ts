import type {V1ServiceSpec} from '@kubernetes/client-node'
import {conditionOf} from '../../judge/api/index.js'
import {parseGoDuration} from '../../model/duration.js'
import {defineResource, type AsJson, type Condition, type KubeObject} from '../../model/kubernetes.js'
import {pick} from '../../model/trim.js'

export interface Analysis {
  interval?: string
  threshold?: number
  iterations?: number
  maxWeight?: number
  stepWeight?: number
  stepWeights?: number[]
  primaryReadyThreshold?: number
  webhooks?: {name: string; type?: string}[]
}

export interface Canary extends KubeObject {
  spec?: {
    targetRef?: {apiVersion?: string; kind?: string; name?: string}
    provider?: string
    analysis?: Analysis
    skipAnalysis?: boolean
    suspend?: boolean
  }
  status?: {
    phase?: string
    canaryWeight?: number
    iterations?: number
    failedChecks?: number
    /** When Flagger last wrote the status. */
    lastTransitionTime?: string
    lastAppliedSpec?: string
    lastPromotedSpec?: string
    /** Keyed `configmap/<name>` or `secret/<name>`. */
    trackedConfigs?: Record<string, string>
    conditions?: Condition[]
  }
}

export interface Service extends KubeObject {
  spec?: AsJson<Pick<V1ServiceSpec, 'type' | 'externalName' | 'selector' | 'ports'>>
}

export const canaries = defineResource<Canary>(
  'Canary',
  'canaries.flagger.app',
  ['v1beta1'],
  ({spec = {}, status}) => ({
    spec: {
      ...pick(spec, 'targetRef', 'provider', 'skipAnalysis', 'suspend'),
      analysis: spec.analysis && {
        ...pick(spec.analysis, 'interval', 'threshold', 'iterations', 'maxWeight', 'stepWeight', 'stepWeights'),
        ...pick(spec.analysis, 'primaryReadyThreshold'),
        // A webhook's address and metadata may hold a token.
        webhooks: spec.analysis.webhooks?.map(webhook => pick(webhook, 'name', 'type'))
      }
    },
    status: status && {
      ...pick(status, 'phase', 'conditions', 'canaryWeight', 'iterations', 'failedChecks'),
      ...pick(status, 'lastAppliedSpec', 'lastPromotedSpec', 'lastTransitionTime', 'trackedConfigs')
    }
  })
)

/** Keeps what decides where traffic goes, and none of the addresses that each Service is given for itself. */
export const services = defineResource<Service>('Service', 'services', ['v1'], ({spec = {}}) => ({
  spec: {
    ...pick(spec, 'type', 'externalName', 'selector'),
    ports: spec.ports?.map(port => pick(port, 'name', 'protocol', 'port', 'targetPort'))
  }
}))

// Flagger's default, and the least that it accepts.
const DEFAULT_INTERVAL_MS = 60_000
const SHORTEST_INTERVAL_MS = 10_000

/** How often Flagger looks at the target. */
export function intervalOf({spec}: Canary): number {
  return Math.max(SHORTEST_INTERVAL_MS, parseGoDuration(spec?.analysis?.interval ?? '') ?? DEFAULT_INTERVAL_MS)
}

/** `lastTransitionTime` does not tell: a Failed Canary's is written again at every look. */
export function phaseBeganAt(canary: Canary): string | undefined {
  return conditionOf(canary, 'Promoted')?.lastUpdateTime
}

export function phaseOf({status}: Canary): string {
  return status?.phase || 'Initializing'
}
