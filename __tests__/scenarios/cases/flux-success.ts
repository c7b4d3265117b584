import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {attempt, beginRun, succeed} from '../../fixtures/helm-controller.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import type {Scenario} from '../../lab/scenario/scenario.js'
import {deploymentIs, expectDeployment, saying, SHORT_TIMEOUT} from './parts.js'

export const goodUpgrade: Scenario = {
  title: 'follows an upgrade from an OCIRepository, past every state that only looks done',
  script(names) {
    const {name, namespace} = names
    const {story, web, source, before} = fluxUpgrade(names)
    return {
      given: before,
      steps: [
        {once: {logged: `HelmRelease ${namespace}/${name}`}, changes: [source(), ...story.play(attempt(WANTED))]},
        {changes: [...web.applied, web.next()]}
      ],
      decidingStep: {changes: story.play(succeed())},
      verdict: 'rolled_out',
      check(result) {
        expect(result.document).toMatchObject({installation: 'lab', context: 'lab', version: WANTED, charts: [name]})
        expect(result.document.warnings).toEqual([])
        expectDeployment(result, {
          ...{kind: 'HelmRelease', namespace, name, chart: name, state: 'rolled_out', message: ''},
          ...{source: `OCIRepository ${namespace}/${name}`, follows: 'semver >=1.0.0', runningVersion: WANTED},
          workloads: [{kind: 'Deployment', namespace, name, ready: true, message: ''}]
        })
      }
    }
  }
}

export const FLUX_SUCCESS: Scenario[] = [
  {
    title: 'says what is missing when the release stays Ready at the version before',
    script: names => ({
      given: fluxUpgrade(names).before,
      inputs: SHORT_TIMEOUT,
      verdict: 'timeout',
      check: deploymentIs({state: 'progressing', runningVersion: PREVIOUS, message: saying(WANTED)})
    })
  },
  {
    title: 'is not held up by the Reconciling blip of an idle run',
    script(names) {
      const {story, before, complete} = fluxUpgrade(names)
      return {given: [...before, ...complete(), ...story.play(beginRun())], verdict: 'rolled_out'}
    }
  },
  {
    title: 'says that only the condition is stuck when Ready stays Unknown on a healthy release',
    script(names) {
      const {story, before, complete} = fluxUpgrade(names)
      return {
        given: [...before, ...complete(), ...story.play(attempt(WANTED))],
        inputs: SHORT_TIMEOUT,
        verdict: 'timeout',
        check: deploymentIs({runningVersion: WANTED, message: saying(/Ready/), workloads: [{ready: true}]})
      }
    }
  },
  {
    title: 'waits for every release of the chart',
    script(names) {
      const first = fluxUpgrade(names)
      const second = fluxUpgrade({name: names.name, namespace: names.otherNamespace})
      return {
        given: [...first.before, ...second.before],
        steps: [{once: {logged: 'progressing'}, changes: first.complete()}],
        decidingStep: {once: {logged: 'rolled out'}, changes: second.complete()},
        verdict: 'rolled_out',
        check: ({document}) =>
          expect(document.deployments.map(({state}) => state)).toEqual(['rolled_out', 'rolled_out'])
      }
    }
  }
]
