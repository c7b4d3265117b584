import {expect} from '@jest/globals'
import {
  application,
  compare,
  failHook,
  finishSync,
  gitSource,
  helmSource,
  MANUAL,
  REFRESH_ANNOTATION,
  REMOTE,
  startSync,
  sync
} from '../../fixtures/argo-cd.js'
import {COMMIT, OLD} from '../../fixtures/commits.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {ago, Story} from '../../fixtures/story.js'
import {deploymentUpdate} from '../../fixtures/upgrade.js'
import {deployment} from '../../fixtures/workloads.js'
import {mergePatch, type Manifest} from '../../lab/manifest.js'
import type {Names, Scenario} from '../../lab/scenario/scenario.js'
import {deploymentIs, expectDeployment, expectWarning, saying, SHORT_TIMEOUT} from './parts.js'

const READ = ['list', 'watch']
const WORKLOADS = [
  'deployments.apps',
  'replicasets.apps',
  'pods',
  'events',
  'rollouts.argoproj.io',
  'canaries.flagger.app'
]
const ARGO_CD_ROLE = [{verbs: READ, resources: ['applications.argoproj.io', ...WORKLOADS]}]

/** An Application that is healthy at the revision before, with one Deployment in the other namespace. */
export function argoUpgrade(names: Names, source: object, previous: string | string[], patch?: object) {
  const story = new Story(application(source, names, patch))
  const web = deploymentUpdate(undefined, {name: names.name, namespace: names.otherNamespace})
  const resources = [web.next()]
  return {
    story,
    web,
    resources,
    before: [...story.play(ago(60_000, sync(previous, resources))).slice(-1), ...web.before]
  }
}

function chartUpgrade(names: Names, patch?: object) {
  return argoUpgrade(names, helmSource('1.x', names.name), PREVIOUS, patch)
}

function withArgoRole(title: string): Scenario {
  return {
    title,
    script(names) {
      const {story, web, resources, before} = chartUpgrade(names)
      return {
        given: before,
        role: ARGO_CD_ROLE,
        decidingStep: {once: {logged: 'progressing'}, changes: [...web.done, ...story.play(sync(WANTED, resources))]},
        verdict: 'rolled_out',
        check: ({document}) => expect(document.warnings).toEqual([])
      }
    }
  }
}

export const ARGO_CD: Scenario[] = [
  {...withArgoRole('needs no Flux permissions on a cluster with Argo CD alone'), alone: 'Argo CD'},
  withArgoRole('passes without Flux permissions beside Flux, which has no part in the release'),
  {
    title: 'refreshes an Application with several sources, and follows it through every stale window to its pods',
    script(names) {
      const values = {repoURL: 'https://git.example.com/values', targetRevision: 'main', ref: 'values'}
      const chart = {
        ...helmSource('1.x', names.name),
        helm: {valueFiles: ['$values/prod.yaml'], valuesObject: {tls: false}}
      }
      const {story, web, before} = argoUpgrade(names, [values, chart], [OLD, PREVIOUS])
      const look = (status: string) => compare([OLD, WANTED], status)
      return {
        given: before,
        inputs: {reconcile: 'true'},
        steps: [
          {
            once: {reconciled: story.current, annotation: REFRESH_ANNOTATION},
            changes: story.play(ago(5000, look('OutOfSync')))
          },
          {once: {logged: 'auto-sync has not started'}, changes: story.play(startSync())},
          {changes: [...web.applied, ...story.play(finishSync(), look('Synced')), ...web.surging]}
        ],
        decidingStep: {once: {logged: `Deployment ${names.otherNamespace}/`}, changes: web.done},
        verdict: 'rolled_out',
        check: deploymentIs({
          ...{kind: 'Application', chart: names.name, follows: 'semver 1.x', runningVersion: WANTED},
          workloads: [{kind: 'Deployment', namespace: names.otherNamespace, ready: true}]
        })
      }
    }
  },
  {
    title: 'says that auto-sync is off, and how to sync',
    script(names) {
      const {story, before} = chartUpgrade(names, MANUAL)
      return {
        given: [...before, ...story.play(compare(WANTED, 'OutOfSync'))],
        inputs: SHORT_TIMEOUT,
        verdict: 'timeout',
        check({document, summary}) {
          expect(document.reason).toContain('auto-sync is off')
          expect(summary).toContain(`argocd app sync ${names.namespace}/${names.name}`)
        }
      }
    }
  },
  {
    title: 'fails on a hook, although the Application is Synced and Healthy',
    script(names) {
      const {story, web, before} = chartUpgrade(names)
      return {
        given: [
          ...before,
          ...web.done,
          ...story.play(compare(WANTED, 'OutOfSync'), startSync(), compare(WANTED, 'Synced'))
        ],
        decidingStep: {once: {logged: 'is syncing'}, changes: story.play(failHook())},
        verdict: 'rollout_failed',
        check: deploymentIs({state: 'failed', message: saying('PostSync hook Job smoke')})
      }
    }
  },
  {
    title: "takes the version of a chart in Git from its workloads' labels",
    script(names) {
      const label = (object: Manifest, version: string) =>
        mergePatch(object, {metadata: {labels: {'helm.sh/chart': `${names.name}-${version}`}}})
      const source = gitSource('main', `charts/${names.name}`, 'https://git.example.com/charts')
      const {story, web, resources, before} = argoUpgrade(names, source, OLD)
      return {
        given: before.map(object => (object.kind === 'Deployment' ? label(object, PREVIOUS) : object)),
        steps: [{once: {logged: 'still labelled with 1.1.0'}, changes: story.play(compare(COMMIT, 'OutOfSync'))}],
        decidingStep: {
          changes: [...web.done.map(object => label(object, WANTED)), ...story.play(sync(COMMIT, resources))]
        },
        verdict: 'rolled_out',
        check: deploymentIs({runningVersion: WANTED, follows: 'ref main'})
      }
    }
  },
  {
    title: "goes by Argo CD's health for another cluster, and not by a namesake here",
    script(names) {
      const {story, resources, before} = chartUpgrade(names, REMOTE)
      const namesake = deployment({name: names.name, namespace: names.otherNamespace, version: PREVIOUS, available: 0})
      return {
        given: [...before, namesake, ...story.play(sync(WANTED, resources, {health: 'Progressing'}))],
        decidingStep: {once: {logged: 'reports it as Progressing'}, changes: story.play(compare(WANTED, 'Synced'))},
        verdict: 'rolled_out',
        check(result) {
          expectDeployment(result, {workloads: []})
          expectWarning(result, /another cluster; Argo CD's health check has checked/)
        }
      }
    }
  }
]
