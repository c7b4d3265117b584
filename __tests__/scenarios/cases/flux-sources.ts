import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {generatedHelmChart, helmChart, helmRelease, helmRepository} from '../../fixtures/flux.js'
import {attempt, deploy, deployWithOldFlux, fail, succeed} from '../../fixtures/helm-controller.js'
import {Story} from '../../fixtures/story.js'
import {deploymentUpdate, fluxUpgrade} from '../../fixtures/upgrade.js'
import type {FluxVersion} from '../../lab/kinds.js'
import type {Names, Scenario} from '../../lab/scenario/scenario.js'
import {deploymentIs, NO_FOLLOW, saying} from './parts.js'

/** A HelmRelease with `spec.chart`, healthy at 1.1.0. */
export function templateUpgrade(names: Names, {flux, version = '1.x'}: {flux?: FluxVersion; version?: string} = {}) {
  const repository = helmRepository({namespace: names.otherNamespace, flux})
  const story = new Story(helmRelease({...names, flux, template: {version, repository}}))
  const web = deploymentUpdate(story.current)
  const chart = (fetched: string, generation = 1) => generatedHelmChart(story.current, {flux, fetched, generation})
  const before = [repository, chart(PREVIOUS), ...story.play(deploy(PREVIOUS)), ...web.before]
  return {repository, story, web, chart, before}
}

const followsTemplate: Scenario = {
  title: 'follows spec.chart on Flux 2.2, with the repository in another namespace',
  flux: '2.2',
  script(names) {
    const {story, web, chart, before} = templateUpgrade(names, {flux: '2.2'})
    const source = `HelmChart ${names.otherNamespace}/${names.namespace}-${names.name}`
    return {
      given: before,
      steps: [{once: {logged: 'progressing'}, changes: [chart(WANTED), ...story.play(attempt(WANTED))]}],
      decidingStep: {changes: [...web.applied, ...web.done, ...story.play(succeed())]},
      verdict: 'rolled_out',
      check: deploymentIs({source, follows: 'semver 1.x', runningVersion: WANTED, workloads: [{ready: true}]})
    }
  }
}

export const FLUX_SOURCES: Scenario[] = [
  followsTemplate,
  {
    title: 'follows chartRef to a HelmChart, whatever the objects are called',
    script({name: chart, namespace}) {
      const repository = helmRepository({namespace, oci: true})
      const source = (fetched: string) => helmChart({name: 'storefront', namespace, chart, repository, fetched})
      const story = new Story(helmRelease({name: 'shop', namespace, source: source(PREVIOUS)}), {chart})
      const web = deploymentUpdate(story.current)
      return {
        given: [repository, source(PREVIOUS), ...story.play(deploy(PREVIOUS)), ...web.before],
        steps: [{once: {logged: 'progressing'}, changes: [source(WANTED), ...story.play(attempt(WANTED))]}],
        decidingStep: {changes: [...web.applied, ...web.done, ...story.play(succeed())]},
        verdict: 'rolled_out',
        check: deploymentIs({name: 'shop', chart, source: `HelmChart ${namespace}/storefront`})
      }
    }
  },
  {
    title: 'fails on Flux 2.2 once no retry is left, though nothing says Stalled',
    flux: '2.2',
    script(names) {
      const {story, chart, before} = templateUpgrade(names, {flux: '2.2'})
      return {
        given: [...before, chart(WANTED), ...story.play(attempt(WANTED))],
        decidingStep: {once: {logged: 'progressing'}, changes: story.play(fail('hook failed'))},
        verdict: 'rollout_failed',
        check: deploymentIs({state: 'failed', message: saying('hook failed')})
      }
    }
  },
  {
    title: 'says which Flux it needs on Flux 2.1',
    flux: '2.1',
    script(names) {
      const repository = helmRepository({namespace: names.namespace, flux: '2.1'})
      const story = new Story(helmRelease({...names, flux: '2.1', template: {repository}}))
      return {
        given: [repository, generatedHelmChart(story.current, {flux: '2.1'}), ...story.play(deployWithOldFlux(WANTED))],
        verdict: 'usage',
        check: ({document}) => expect(document.reason).toMatch(/Flux.* 2\.2/)
      }
    }
  },
  {
    title: "shows a source's failure, which the release hides, and outlasts it",
    script(names) {
      const {source, before, complete} = fluxUpgrade(names)
      const failure = {reason: 'AuthenticationFailed', message: 'the registry refused the credentials'}
      return {
        given: [...before, source(PREVIOUS, {failure})],
        decidingStep: {once: {logged: failure.message}, changes: complete()},
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'says that a range excludes prereleases, and that -0 admits them',
    script: names => ({
      given: fluxUpgrade(names, {ref: {semver: '~1.1.0'}}).before,
      inputs: {version: '1.1.2-15+build', ...NO_FOLLOW},
      verdict: 'not_applicable',
      check: deploymentIs({state: 'not_following', message: saying(/prerelease.*-0/)})
    })
  }
]
