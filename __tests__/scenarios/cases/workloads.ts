import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {deploy} from '../../fixtures/helm-controller.js'
import {pod, withContainer} from '../../fixtures/pods.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {controllerRevision, daemonSet, deployment, job, statefulSet} from '../../fixtures/workloads.js'
import {timestamp} from '../../lab/manifest.js'
import type {Names, Scenario} from '../../lab/scenario/scenario.js'
import {deploymentIs, SHORT_TIMEOUT} from './parts.js'

/** The HelmRelease says Ready at 1.2.0, as with `disableWait`, and its Deployment has only just been given the spec. */
function readyTooSoon(names: Names) {
  const {story, web, source, before} = fluxUpgrade(names, {spec: {upgrade: {disableWait: true}}})
  return {web, given: [...before, source(), ...web.applied, ...story.play(deploy(WANTED))]}
}

export const WORKLOADS: Scenario[] = [
  {
    title: 'names the pod, the image and the reason when a new pod cannot pull',
    script(names) {
      const {web, given} = readyTooSoon(names)
      const stuck = pod(web.newSet, {state: 'image-pull'})
      return {
        given: [...given, ...web.surging, stuck],
        inputs: SHORT_TIMEOUT,
        verdict: 'timeout',
        check({document, log, summary}) {
          expect(document.deployments).toMatchObject([{state: 'progressing', workloads: [{ready: false}]}])
          for (const report of [JSON.stringify(document), log, summary.replaceAll('\\', '')]) {
            expect(report).toContain(stuck.metadata.name)
            expect(report).toContain('ImagePullBackOff')
          }
          expect(log).toContain(stuck.spec.containers[0].image)
        }
      }
    }
  },
  {
    title: 'does not pass a pod between two crashes, although every status says ready',
    script(names) {
      const {before, complete, web} = fluxUpgrade(names)
      // It has nine minutes to outlive, so a slow machine cannot let it pass.
      const terminated = {exitCode: 1, startedAt: timestamp(Date.now() - 540_000), finishedAt: timestamp()}
      const upAgain = withContainer(pod(web.newSet, {restarts: 3, upSince: Date.now()}), {lastState: {terminated}})
      return {
        given: [...before, ...complete(), upAgain],
        inputs: {'fail-fast': 'true'},
        decidingStep: {
          once: {logged: 'ready again after a crash'},
          changes: [pod(web.newSet, {state: 'crash-loop', restarts: 3})]
        },
        verdict: 'rollout_failed'
      }
    }
  },
  {
    title: 'ignores a passed deadline that the ReplicaSet before left behind',
    script(names) {
      const {web, given} = readyTooSoon(names)
      return {
        given: [...given, web.newSet, web.next({updated: 1, total: 3, deadlineExceededFor: PREVIOUS})],
        inputs: {'fail-fast': 'true'},
        decidingStep: {once: {logged: '1 of 2'}, changes: web.done},
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'waits for a StatefulSet, a Job, and a DaemonSet in another namespace',
    script(names) {
      const {release: of, before, complete} = fluxUpgrade(names)
      const agent = {of, name: 'agent', namespace: names.otherNamespace}
      const lagging = daemonSet({...agent, updated: 1})
      const started = [statefulSet({of, updated: 1}), job({of, state: 'running'}), lagging, controllerRevision(lagging)]
      return {
        given: [...before, ...started, ...complete()],
        steps: [
          {
            once: {logged: `DaemonSet ${names.otherNamespace}/agent`},
            changes: [job({of}), statefulSet({of}), daemonSet({...agent, available: 1})]
          }
        ],
        decidingStep: {changes: [daemonSet(agent)]},
        verdict: 'rolled_out',
        check({document}) {
          const kinds = document.deployments[0].workloads.map(({kind}) => kind)
          expect(kinds.sort()).toEqual(['DaemonSet', 'Deployment', 'Job', 'StatefulSet'])
        }
      }
    }
  },
  {
    title: 'is not held up by the workload of a namesake in another namespace',
    script(names) {
      const {before, complete} = fluxUpgrade(names)
      const namesake = fluxUpgrade({name: names.name, namespace: names.otherNamespace}).release
      return {
        given: [...before, ...complete(), deployment({of: namesake, available: 0})],
        verdict: 'rolled_out',
        check: deploymentIs({workloads: [{namespace: names.namespace}]})
      }
    }
  }
]
