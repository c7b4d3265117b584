import {expect} from '@jest/globals'
import {
  aborted,
  analysisRun,
  experiment,
  invalidSpec,
  metric,
  NEW_HASH,
  OLD_HASH,
  pausedBy,
  previewing,
  rollout,
  rolloutReplicaSet,
  updating,
  type RolloutOptions
} from '../../fixtures/argo-rollouts.js'
import {ownedBy, PREVIOUS, WANTED} from '../../fixtures/common.js'
import {helmRelease, ociRepository} from '../../fixtures/flux.js'
import {deploy} from '../../fixtures/helm-controller.js'
import {after} from '../../fixtures/story.js'
import {deployment} from '../../fixtures/workloads.js'
import type {Names, Scenario, Script} from '../../lab/scenario/scenario.js'
import {onlyWorkload, stepsOf, waitingFor} from './progressive-parts.js'

/** Builds the states of a Rollout that is on its second revision when the scenario creates it. */
function statesOf({name, namespace}: Names, options: RolloutOptions = {}) {
  return (...patches: object[]) => rollout({name, namespace, generation: 1, revision: 2, ...options}, ...patches)
}

function blueGreenWith(onPause: string, verdict: Script['verdict']): Scenario {
  return {
    title: `a blue-green Rollout awaits promotion, with on-pause: ${onPause}`,
    script(names) {
      const state = statesOf(names, {blueGreen: {autoPromotionEnabled: false}})
      const paused = state(previewing(), pausedBy('BlueGreenPause'))
      return {
        given: [state(previewing()), rolloutReplicaSet(paused)],
        inputs: {...waitingFor(paused), 'on-pause': onPause},
        decidingStep: {once: {logged: 'start the new pods'}, changes: [paused]},
        verdict,
        check({summary}) {
          expect(summary).toContain('awaiting promotion')
          expect(summary).toContain(`kubectl argo rollouts promote ${names.name} -n ${names.namespace}`)
        }
      }
    }
  }
}

const ERRORS = metric('error-rate', 'Failed', '0.31')
const ANALYSED = {steps: [{setWeight: 20}, {analysis: {templates: [{templateName: 'errors'}]}}]}

export const ARGO_ROLLOUTS: Scenario[] = [
  {
    title: 'a HelmRelease is Ready while its canary still shifts traffic',
    script(names) {
      const release = after(helmRelease(names), deploy(WANTED))
      const canary = {trafficRouting: {istio: {}}, canaryService: 'web-canary', stableService: 'web-stable'}
      const state = statesOf(names, {of: release, steps: [{setWeight: 20}, {setWeight: 60}], canary})
      const shifted = (index: number, weight: number) => {
        const weights = {
          canary: {weight, serviceName: 'web-canary', podTemplateHash: NEW_HASH},
          stable: {weight: 100 - weight, serviceName: 'web-stable', podTemplateHash: OLD_HASH},
          verified: true
        }
        return state(updating(index, {canary: {weights}}))
      }
      return {
        given: [ociRepository(names), release, shifted(0, 20), rolloutReplicaSet(state())],
        steps: [{once: {logged: '20% canary'}, changes: [shifted(1, 60)]}],
        decidingStep: {once: {logged: '60% canary'}, changes: [state()]},
        verdict: 'rolled_out',
        check: result => expect(onlyWorkload(result)).toMatchObject({kind: 'Rollout', ready: true})
      }
    }
  },
  {
    title: 'Healthy is stamped with the new generation before the new pods exist',
    script(names) {
      const stale = statesOf(names, {version: PREVIOUS, revision: 1})()
      const state = statesOf(names, {generation: 2})
      return {
        given: [
          stale,
          rolloutReplicaSet(stale),
          state({status: {...stale.status, observedGeneration: '2'}}),
          rolloutReplicaSet(state())
        ],
        inputs: waitingFor(stale),
        steps: [{once: {logged: 'newest ReplicaSet'}, changes: [state(updating())]}],
        decidingStep: {changes: [state()]},
        verdict: 'rolled_out'
      }
    }
  },
  blueGreenWith('succeed', 'paused'),
  blueGreenWith('fail', 'rollout_failed'),
  {
    title: 'an experiment has failed a canary before the wait begins',
    script(names) {
      const state = statesOf(names, {
        steps: [{setWeight: 5}, {experiment: {templates: [{name: 'new', specRef: 'canary'}]}}]
      })
      const analysisRuns = [{name: 'compare', analysisRun: 'compare', phase: 'Failed'}]
      const lost = experiment(state(), 1, {phase: 'Failed', message: 'the candidate lost', analysisRuns})
      const run = analysisRun(state(), 1, [ERRORS], ownedBy(lost), {metadata: {name: 'compare', labels: null}})
      return {
        given: [state(updating(), aborted()), rolloutReplicaSet(state()), lost, run],
        inputs: waitingFor(state()),
        verdict: 'rollout_failed',
        check(result) {
          expect(onlyWorkload(result).experiment).toEqual({name: lost.metadata.name, ...lost.status})
          expect(onlyWorkload(result).message).toContain('the candidate lost; metric error-rate measured 0.31')
          expect(stepsOf(result)).toBe('done aborted')
        }
      }
    }
  },
  {
    title: 'a user who may read only Rollouts gets the verdict, and warnings',
    script(names) {
      const stopped = statesOf(names, ANALYSED)(updating(), aborted('Metric "error-rate" assessed Failed'))
      return {
        given: [stopped],
        inputs: waitingFor(stopped),
        role: [{resources: ['rollouts.argoproj.io']}],
        verdict: 'rollout_failed',
        check({document}) {
          expect(document.warnings.join()).toContain('replicasets')
          expect(document.warnings.join()).toContain('analysisruns')
        }
      }
    }
  },
  {
    title: 'InvalidSpec passes when the missing Service appears',
    script(names) {
      const state = statesOf(names)
      return {
        given: [state(invalidSpec('service "web" not found')), rolloutReplicaSet(state())],
        inputs: waitingFor(state()),
        decidingStep: {once: {logged: 'InvalidSpec'}, changes: [state()]},
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'InvalidSpec fails after its grace period',
    script(names) {
      const invalid = statesOf(names)(invalidSpec('service "web" not found'))
      return {
        given: [invalid],
        inputs: waitingFor(invalid),
        verdict: 'rollout_failed',
        check: ({document}) => expect(document.reason).toContain('service "web" not found')
      }
    }
  },
  {
    title: 'a cluster without the CRDs of Argo Rollouts and Flagger warns of nothing',
    alone: 'Flux',
    script(names) {
      const release = after(helmRelease(names), deploy(WANTED))
      return {
        given: [ociRepository(names), release, deployment({of: release})],
        verdict: 'rolled_out',
        check: ({document}) => expect(document.warnings).toEqual([])
      }
    }
  }
]
