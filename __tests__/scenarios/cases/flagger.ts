import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {canary, primary, target} from '../../fixtures/flagger.js'
import {helmRelease, ociRepository} from '../../fixtures/flux.js'
import {deploy} from '../../fixtures/helm-controller.js'
import {after} from '../../fixtures/story.js'
import type {Names, Scenario} from '../../lab/scenario/scenario.js'
import {onlyWorkload, stepsOf, waitingFor} from './progressive-parts.js'
import {SHORT_TIMEOUT} from './parts.js'

const BLIND = {logged: "waiting for Flagger's next look"}

/** Helm has just changed the target, and the Canary still shows how the run before ended. */
function justReleased(names: Names, earlierPhase: string) {
  const release = after(helmRelease(names), deploy(WANTED))
  const state = (phase: string, status: object = {}) => canary(phase, {...names, of: release}, {status})
  return {
    state,
    release,
    given: [
      ociRepository(names),
      release,
      state(earlierPhase),
      target({of: release}),
      primary({...names, version: PREVIOUS})
    ]
  }
}

const promotion: Scenario = {
  title: 'Flagger shifts traffic to a release that arrives while it shows Failed',
  script(names) {
    const {state, release, given} = justReleased(names, 'Failed')
    const promoted = (updated: number) => primary({...names, generation: 2, updated})
    return {
      given,
      steps: [
        {
          once: BLIND,
          changes: [target({of: release, wanted: 2, generation: 2}), state('Progressing', {canaryWeight: 20})]
        },
        {once: {logged: '20% canary'}, changes: [promoted(1), state('Promoting'), promoted(2), state('Finalising')]},
        {changes: [target({of: release, generation: 3})]}
      ],
      decidingStep: {changes: [state('Succeeded')]},
      verdict: 'rolled_out',
      check(result) {
        expect(onlyWorkload(result)).toMatchObject({kind: 'Canary', replicas: {wanted: 2, updated: 2, ready: 2}})
        expect(stepsOf(result)).toBe('done done done done')
      }
    }
  }
}

export const FLAGGER: Scenario[] = [
  promotion,
  {
    title: 'Flagger never looks at the new template',
    script: names => ({
      given: justReleased(names, 'Succeeded').given,
      inputs: SHORT_TIMEOUT,
      verdict: 'timeout',
      check: result => expect(onlyWorkload(result).message).toContain('spec.containers[0].image')
    })
  },
  {
    title: 'a Canary that tracks a ConfigMap is given one look',
    script(names) {
      const quiet = canary('Succeeded', {...names, configs: true})
      return {
        given: [quiet, target(names), primary(names)],
        inputs: waitingFor(quiet),
        verdict: 'rolled_out',
        check: ({document}) =>
          expect(Date.parse(document.finishedAt) - Date.parse(document.startedAt)).toBeGreaterThan(10_000)
      }
    }
  }
]
