import type {IWeightDestination} from '@kubernetes-models/argo-rollouts/argoproj.io/v1alpha1'
import type {ProgressiveReport, TrafficShare} from '../../model/progressive.js'
import {isAborted, isPromoted} from './phase.js'
import type {Rollout} from './resources.js'

type Traffic = Pick<ProgressiveReport, 'traffic' | 'trafficApproximate'>

export const NO_TRAFFIC: Traffic = {traffic: [], trafficApproximate: false}

/** Weights are parts of `maxTrafficWeight`. */
export function percentOf(weight: number, {spec}: Rollout): number {
  const whole = spec?.strategy?.canary?.trafficRouting?.maxTrafficWeight || 100
  return Number(((100 * weight) / whole).toPrecision(6))
}

export function trafficOf(rollout: Rollout): Traffic {
  const {trafficRouting, pingPong} = rollout.spec?.strategy?.canary ?? {}
  const {weights, stablePingPong} = rollout.status?.canary ?? {}
  if (!weights) return trafficRouting ? NO_TRAFFIC : approximateTraffic(rollout)

  const {pingService = '', pongService = ''} = pingPong ?? {}
  const [stable, canary] = stablePingPong === 'ping' ? [pingService, pongService] : [pongService, pingService]
  const share = (role: TrafficShare['role'], to: IWeightDestination, service = ''): TrafficShare => ({
    role,
    service: to.serviceName || service,
    percent: percentOf(to.weight, rollout)
  })
  return {
    traffic: [
      share('canary', weights.canary, canary),
      share('stable', weights.stable, stable),
      ...(weights.additional ?? []).map(to => share('additional', to))
    ],
    trafficApproximate: false
  }
}

/** Without a router the controller sizes the ReplicaSets after the last weight that was set. */
function approximateTraffic(rollout: Rollout): Traffic {
  const weights = rollout.spec?.strategy?.canary?.steps?.map(step => step.setWeight) ?? []
  if (isPromoted(rollout) || weights.every(weight => weight === undefined)) return NO_TRAFFIC
  const index = rollout.status?.currentStepIndex ?? 0
  const reached = index >= weights.length ? 100 : weights.slice(0, index + 1).findLast(weight => weight !== undefined)
  const percent = isAborted(rollout) ? 0 : (reached ?? 0)
  return {
    traffic: [
      {role: 'canary', service: '', percent},
      {role: 'stable', service: '', percent: 100 - percent}
    ],
    trafficApproximate: true
  }
}
