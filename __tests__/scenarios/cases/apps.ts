import {app, appOperatorReports, deployApp, helmReports, type AppOptions} from '../../fixtures/app.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {editSpec, Story} from '../../fixtures/story.js'
import {deploymentUpdate} from '../../fixtures/upgrade.js'
import type {Names, Scenario} from '../../lab/scenario/scenario.js'
import {deploymentIs, saying} from './parts.js'

/** An App that is healthy at 1.1.0. Its name is not the chart's, and its release is in the other namespace. */
function appUpgrade({name: chart, namespace, otherNamespace}: Names, options?: AppOptions, patch?: object) {
  const identity = {name: 'shop', namespace, chart, releaseNamespace: otherNamespace}
  const story = new Story(app({...identity, version: PREVIOUS, ...options}, patch))
  const web = deploymentUpdate(story.current)
  const bump = () => story.play(editSpec({version: `v${WANTED}`}))
  return {story, web, bump, before: [...story.play(deployApp()), ...web.before]}
}

export const goodAppUpgrade: Scenario = {
  title: 'follows an App to its pods, which "deployed" does not wait for',
  script(names) {
    const {story, web, bump, before} = appUpgrade(names)
    return {
      given: [...before, ...bump()],
      steps: [{once: {logged: `App ${names.namespace}/shop`}, changes: [...web.applied, ...story.play(deployApp())]}],
      decidingStep: {once: {logged: `Deployment ${names.otherNamespace}/shop`}, changes: web.done},
      verdict: 'rolled_out',
      check: deploymentIs({
        ...{kind: 'App', chart: names.name, source: 'catalog charts', follows: `version v${WANTED}`},
        runningVersion: WANTED,
        workloads: [{kind: 'Deployment', namespace: names.otherNamespace, ready: true}]
      })
    }
  }
}

export const APPS: Scenario[] = [
  {
    title: "fails when an App's release fails at this version, but not for the failure of the one before",
    script(names) {
      const {story, bump, before} = appUpgrade(names)
      return {
        given: [...before, ...story.play(helmReports('failed', 'an old fault')), ...bump()],
        steps: [{once: {logged: 'progressing'}, changes: story.play(helmReports('pending-upgrade'))}],
        decidingStep: {changes: story.play(helmReports('failed', 'pre-upgrade hooks failed'))},
        verdict: 'rollout_failed',
        check: deploymentIs({state: 'failed', message: saying('pre-upgrade hooks failed')})
      }
    }
  },
  {
    title: "waits for an App's catalog to have the version",
    script(names) {
      const {story, web, bump, before} = appUpgrade(names)
      return {
        given: [...before, ...bump(), ...story.play(appOperatorReports('app-version-not-found', 'not in index.yaml'))],
        decidingStep: {
          once: {logged: 'not in index.yaml'},
          changes: [...web.applied, ...web.done, ...story.play(deployApp())]
        },
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'needs a person for a paused App that asks for the version',
    script(names) {
      const annotations = {'app-operator.giantswarm.io/paused': 'true'}
      const {bump, before} = appUpgrade(names, {}, {metadata: {annotations}})
      return {
        given: [...before, ...bump()],
        inputs: {'on-pause': 'succeed'},
        verdict: 'paused',
        check: deploymentIs({runningVersion: PREVIOUS, message: saying('paused')})
      }
    }
  },
  {
    title: "leaves an App's workloads on another cluster unverified",
    script: names => ({
      given: appUpgrade(names, {version: WANTED, cluster: 'edge'}).before,
      verdict: 'unverified',
      check: deploymentIs({state: 'unverified', nextStep: saying('remote-clusters')})
    })
  }
]
