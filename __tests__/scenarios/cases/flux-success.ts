import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {helmRelease, ociRepository} from '../../fixtures/flux.js'
import {attempt, beginRun, deploy, endRun, finishTests, helmSucceeds, succeed} from '../../fixtures/helm-controller.js'
import {editSpec, Story} from '../../fixtures/story.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {deployment} from '../../fixtures/workloads.js'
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
    title: 'passes on the first read when everything was done before the step began',
    script(names) {
      const {before, complete} = fluxUpgrade(names)
      return {given: [...before, ...complete()], verdict: 'rolled_out', check: deploymentIs({runningVersion: WANTED})}
    }
  },
  {
    title: 'follows a first install',
    script(names) {
      const story = new Story(helmRelease(names))
      const of = story.current
      return {
        given: [ociRepository({...names, fetched: null}), of],
        steps: [
          {once: {logged: 'HelmRelease'}, changes: [ociRepository(names), ...story.play(attempt(WANTED))]},
          {changes: [deployment({of, available: 0}), deployment({of})]}
        ],
        decidingStep: {changes: story.play(succeed())},
        verdict: 'rolled_out',
        check: deploymentIs({runningVersion: WANTED, workloads: [{ready: true}]})
      }
    }
  },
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
    title: 'waits while Ready at the version belongs to an earlier generation',
    script(names) {
      const {story, before, complete} = fluxUpgrade(names)
      return {
        given: [...before, ...complete(), ...story.play(editSpec({values: {replicas: 3}}))],
        steps: [{once: {logged: 'progressing'}, changes: story.play(attempt(WANTED))}],
        decidingStep: {changes: story.play(succeed())},
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'does not trust new conditions beside an old history',
    script(names) {
      const {story, web, source, before} = fluxUpgrade(names)
      const given = [...before, source(), ...story.play(attempt(WANTED)), ...web.applied, ...web.done]
      const [conditionsAlone, ...rest] = story.play(succeed())
      return {
        given,
        steps: [{once: {logged: 'progressing'}, changes: [conditionsAlone]}],
        decidingStep: {changes: rest},
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'is not held up by the Reconciling blip of an idle run',
    script(names) {
      const {story, before, complete} = fluxUpgrade(names)
      return {given: [...before, ...complete(), ...story.play(beginRun())], verdict: 'rolled_out'}
    }
  },
  {
    title: "waits for the release's Helm tests",
    script(names) {
      const {story, web, source, before} = fluxUpgrade(names, {spec: {test: {enable: true}}})
      return {
        given: [...before, ...story.play(finishTests(true)), source(), ...story.play(attempt(WANTED))],
        steps: [{once: {logged: 'progressing'}, changes: [...web.applied, ...web.done, ...story.play(helmSucceeds())]}],
        decidingStep: {changes: story.play(finishTests(true), endRun())},
        verdict: 'rolled_out'
      }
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
  },
  {
    title: 'finds a HelmRelease that appears after the step began',
    script(names) {
      const story = new Story(helmRelease(names))
      const of = story.current
      return {
        given: [],
        steps: [
          {once: {logged: /\] .*(nothing|no \w+) deploys/i}, changes: [ociRepository(names), of, deployment({of})]}
        ],
        decidingStep: {once: {logged: 'HelmRelease'}, changes: story.play(deploy(WANTED))},
        verdict: 'rolled_out'
      }
    }
  }
]
