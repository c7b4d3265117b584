// Jobs, nested releases, the inventory and the `workloads` input.
import {expect} from '@jest/globals'
import {ownedBy, releasedBy, WANTED} from '../../fixtures/common.js'
import {attempt, deploy, fail, stall} from '../../fixtures/helm-controller.js'
import {hookJob} from '../../fixtures/hooks.js'
import {NESTED_VERSION, nestedApp, nestedRelease} from '../../fixtures/nested.js'
import {ago} from '../../fixtures/story.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {daemonSet, deployment, job, statefulSet} from '../../fixtures/workloads.js'
import {mergePatch} from '../../lab/manifest.js'
import type {Names, Scenario} from '../../lab/scenario/scenario.js'
import {deploymentIs, saying} from './parts.js'

const NO_CHART = {charts: '', version: ''}

function upgraded(names: Names) {
  const parts = fluxUpgrade(names)
  return {...parts, of: parts.release, given: [...parts.before, ...parts.complete()]}
}

export const metaChart: Scenario = {
  title: 'follows a meta chart three releases deep, through a HelmRelease, an App and another HelmRelease',
  script(names) {
    const {of, given} = upgraded(names)
    const {namespace, otherNamespace} = names
    const first = nestedRelease(of, {name: 'first', namespace: otherNamespace})
    const second = nestedApp(first.release, {name: 'second', namespace})
    const third = nestedRelease(second.app, {name: 'third', namespace})
    const deepest = (available: number) => daemonSet({of: third.release, available})
    return {
      given: [...given, ...first.deployed, second.app],
      steps: [
        {once: {logged: `App ${namespace}/second`}, changes: [third.source, third.release, ...second.deployed]},
        {once: {logged: `HelmRelease ${namespace}/third`}, changes: [deepest(1), third.deployed.at(-1)!]}
      ],
      decidingStep: {once: {logged: 'available on 1 of 2 nodes'}, changes: [deepest(2)]},
      verdict: 'rolled_out',
      check: deploymentIs({
        workloads: [
          {kind: 'Deployment', parent: ''},
          {name: 'first', parent: '', note: `runs ${NESTED_VERSION}`},
          {name: 'second', parent: `HelmRelease ${otherNamespace}/first`},
          {name: 'third', parent: `App ${namespace}/second`},
          {kind: 'DaemonSet', parent: `HelmRelease ${namespace}/third`, ready: true}
        ]
      })
    }
  }
}

export const RELEASE_CONTENTS: Scenario[] = [
  metaChart,
  {
    title: 'waits for a running Job, and fails when it does',
    script(names) {
      const {of, given} = upgraded(names)
      return {
        given: [...given, job({of, state: 'running'})],
        decidingStep: {once: {logged: 'running, 0 of 1 completion'}, changes: [job({of, state: 'failed'})]},
        verdict: 'rollout_failed',
        check: deploymentIs({message: saying(/^Job .*BackoffLimitExceeded/)})
      }
    }
  },
  {
    title: "leaves out an earlier release's failed hook and a CronJob's failed run",
    script(names) {
      const {release: of, before, source, web, story} = fluxUpgrade(names)
      const schedule = {...job({...names, name: 'nightly'}), kind: 'CronJob'}
      const leftovers = [
        hookJob(of, {labelled: true}),
        job({of, name: 'nightly-1', state: 'failed'}, ownedBy(schedule))
      ]
      // A server sets creation times itself, so the release is dated after them instead.
      const later = story.play(ago(-3_600_000, deploy(WANTED)))
      return {
        given: [...before, ...leftovers, source(), ...web.done, ...later],
        verdict: 'rolled_out',
        check: deploymentIs({workloads: [{kind: 'Deployment'}]})
      }
    }
  },
  {
    title: 'fails when a nested release gives up',
    script(names) {
      const {of, given} = upgraded(names)
      const {source, story} = nestedRelease(of, {...names, name: 'child'})
      return {
        given: [...given, source, ...story.play(attempt(NESTED_VERSION))],
        decidingStep: {once: {logged: `installing ${NESTED_VERSION}`}, changes: story.play(fail('no luck'), stall())},
        verdict: 'rollout_failed',
        check: deploymentIs({message: saying(/^HelmRelease \S+child: .*no luck/)})
      }
    }
  },
  {
    title: 'comes to an end when two releases render each other',
    script(names) {
      const {of, given, story} = upgraded(names)
      const child = nestedRelease(of, {...names, name: 'child'})
      const server = (available: number) => deployment({of: child.release, available})
      return {
        given: [...given, mergePatch(story.current, releasedBy(child.release)), ...child.deployed, server(1)],
        decidingStep: {once: {logged: '1 of 2 new pods'}, changes: [server(2)]},
        verdict: 'rolled_out',
        check: deploymentIs({workloads: [{name: names.name}, {kind: 'HelmRelease'}, {name: 'child'}]})
      }
    }
  },
  {
    title: 'waits for a workload that the inventory lists and the cluster lacks',
    script(names) {
      const {release: of, before, source, web, story} = fluxUpgrade(names)
      const store = statefulSet({of, name: 'store', namespace: names.otherNamespace})
      return {
        given: [...before, source(), ...web.done, ...story.play(deploy(WANTED, [web.next(), store]))],
        decidingStep: {once: {logged: 'is in the inventory but does not exist'}, changes: [store]},
        verdict: 'rolled_out',
        check: deploymentIs({workloads: [{kind: 'Deployment'}, {name: 'store', ready: true}]})
      }
    }
  },
  {
    title: "takes workloads in any letter case and by kubectl's names",
    script(names) {
      const {given} = upgraded(names)
      const spellings = ['deploy', 'STS', 'daemonsets.apps', 'jOb', 'hr']
      const workloads = spellings.map(kind => `${kind}/${names.namespace}/${names.name}`).join('\n')
      return {
        given: [...given, statefulSet(names), daemonSet(names)],
        inputs: {...NO_CHART, workloads},
        decidingStep: {once: {logged: 'does not exist'}, changes: [job(names)]},
        verdict: 'rolled_out',
        check({document}) {
          const kinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'HelmRelease']
          expect(document.deployments.map(({kind, workloads}) => [kind, workloads[0].kind])).toEqual(
            kinds.map(kind => [kind, kind])
          )
        }
      }
    }
  }
]
