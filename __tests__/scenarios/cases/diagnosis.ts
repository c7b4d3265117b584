// Saying why a rollout is stuck, and the inputs that act on it.
import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {attempt, deploy, fail, rollBack, stall} from '../../fixtures/helm-controller.js'
import {hookJob} from '../../fixtures/hooks.js'
import {pod, withContainer} from '../../fixtures/pods.js'
import {ago} from '../../fixtures/story.js'
import {endedWith, TROUBLES, type Trouble} from '../../fixtures/troubles.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import type {Names, Scenario} from '../../lab/scenario/scenario.js'
import {deploymentIs, expectDeployment, expectWarning, saying, SHORT_TIMEOUT} from './parts.js'

/** Helm has applied the Deployment and waits for it. */
export function helmWaiting(names: Names) {
  const parts = fluxUpgrade(names, {retries: 1})
  const {before, source, story, web} = parts
  return {...parts, given: [...before, source(), ...story.play(ago(5_000, attempt(WANTED))), ...web.surging]}
}

function survivingRollback({title, objects, reason, says, noPod}: Trouble): Scenario {
  return {
    title: `explains ${title} while Helm waits, and still does after the rollback`,
    says: [reason, says],
    script(names) {
      const {given, web, story} = helmWaiting(names)
      const sick = (noPod ? ['a'] : ['a', 'b']).flatMap(suffix => objects(web.newSet, suffix))
      const oldPod = withContainer(pod(web.before[1], {state: 'crash-loop'}), {lastState: endedWith(99)})
      const back = web.next({version: PREVIOUS, generation: 3, revision: 1})
      const removals = [web.newSet, ...sick].map(removed => ({removed}))
      return {
        given: [...given, oldPod, ...sick],
        decidingStep: {
          once: {logged: says},
          // The rollback would make the old pod one of the newest revision.
          changes: [...story.play(fail()), {removed: oldPod}, back, ...removals, ...story.play(rollBack(), stall())]
        },
        verdict: 'rollout_failed',
        check(result) {
          const problems = [{reason, podCount: noPod ? 0 : 2}]
          expectDeployment(result, {message: saying(`rolled back to ${PREVIOUS}`), workloads: [], problems})
          expect(result.log).not.toContain('code 99')
        }
      }
    }
  }
}

export const failedHook: Scenario = {
  title: 'explains a failed hook Job, and still does once Helm has deleted it',
  says: ['exited with code 7', 'BackoffLimitExceeded'],
  script(names) {
    const {release, before, source, story} = fluxUpgrade(names, {retries: 1})
    const hook = hookJob(release)
    const crashed = withContainer(pod(hook, {state: 'failed'}), {state: endedWith(7)})
    return {
      given: [...before, source(), ...story.play(ago(5_000, attempt(WANTED))), hook, crashed],
      decidingStep: {
        once: {logged: 'exited with code 7'},
        changes: [{removed: crashed}, {removed: hook}, ...story.play(fail('pre-upgrade hooks failed'), stall())]
      },
      verdict: 'rollout_failed',
      check: deploymentIs({problems: [{reason: 'Error', podCount: 1}, {reason: 'HookFailed'}]})
    }
  }
}

// The recordings explain the others, and judge/diagnosis/deployer.test.ts takes them through a rollback.
// One of those stays, to follow a pod's trouble into every report.
const PLAYED = ['ImagePullBackOff', 'FailedMount', 'FailedCreate']

export const POD_TROUBLES = TROUBLES.filter(({reason}) => PLAYED.includes(reason)).map(survivingRollback)

export const DIAGNOSES: Scenario[] = [
  ...POD_TROUBLES,
  failedHook,
  {
    title: 'explains a failing source',
    says: ['OCIArtifactPullFailed', 'authentication required'],
    script(names) {
      const {before, source} = fluxUpgrade(names)
      const failure = {reason: 'OCIArtifactPullFailed', message: 'authentication required'}
      return {given: [...before, source(PREVIOUS, {failure})], inputs: SHORT_TIMEOUT, verdict: 'timeout'}
    }
  },
  {
    title: "fail-fast ends at a new pod's third restart, while Helm still waits",
    says: ['CrashLoopBackOff', '3 restarts'],
    script(names) {
      const {given, web} = helmWaiting(names)
      const restarted = (restarts: number) => pod(web.newSet, {state: 'crash-loop', restarts})
      return {
        given: [...given, pod(web.before[1], {state: 'crash-loop', restarts: 9}), restarted(1)],
        inputs: {'fail-fast': 'true'},
        steps: [{once: {logged: '1 restart'}, changes: [restarted(2)]}],
        decidingStep: {once: {logged: '2 restarts'}, changes: [restarted(3)]},
        verdict: 'rollout_failed'
      }
    }
  },
  {
    title: 'fail-fast ends once pulls have failed for a minute',
    says: ['ImagePullBackOff'],
    script(names) {
      const {given, web} = helmWaiting(names)
      const stuck = pod(web.newSet, {state: 'image-pull'})
      const {status} = pod(web.newSet, {state: 'image-pull', since: Date.now() - 60_000})
      return {given: [...given, {...stuck, status}], inputs: {'fail-fast': 'true'}, verdict: 'rollout_failed'}
    }
  },
  {
    title: 'stable-for catches a crash after Ready',
    says: ['CrashLoopBackOff', 'exited with code 1'],
    script(names) {
      const {before, source, story, web} = fluxUpgrade(names)
      const healthy = pod(web.newSet)
      const short = {...web.next(), status: {...web.next().status, availableReplicas: 1}}
      return {
        given: [...before, source(), ...web.done, ...story.play(deploy(WANTED)), healthy],
        inputs: {'stable-for': '100s', 'fail-fast': 'true'},
        steps: [{once: {logged: 'rolled out'}, changes: [pod(web.newSet, {state: 'crash-loop'}), short]}],
        decidingStep: {once: {logged: '1 restart'}, changes: [pod(web.newSet, {state: 'crash-loop', restarts: 3})]},
        verdict: 'rollout_failed'
      }
    }
  },
  {
    title: 'stable-for passes once green has held',
    script(names) {
      const {before, complete, web} = fluxUpgrade(names)
      return {
        given: [...before, ...complete(), pod(web.newSet, {restarts: 1})],
        inputs: {'stable-for': '2s'},
        verdict: 'rolled_out',
        check({document: {startedAt, finishedAt, warnings}}) {
          expect(Date.parse(finishedAt) - Date.parse(startedAt)).toBeGreaterThanOrEqual(2000)
          expect(warnings).toEqual([])
        }
      }
    }
  },
  {
    title: 'reaches the same verdict when it may read no pod, event or log, and names the permission',
    script(names) {
      const {given, web, story} = helmWaiting(names)
      const groups = ['apps', 'batch', 'argoproj.io', 'flagger.app', 'application.giantswarm.io']
      const kinds = ['deployments', 'replicasets', 'statefulsets', 'daemonsets', 'jobs', 'rollouts', 'canaries', 'apps']
      const flux = ['helmreleases.helm.toolkit.fluxcd.io', 'ocirepositories.source.toolkit.fluxcd.io']
      const resources = [...flux, ...groups.flatMap(group => kinds.map(kind => `${kind}.${group}`))]
      return {
        given: [...given, pod(web.newSet, {state: 'crash-loop'})],
        role: [{verbs: ['list', 'watch'], resources}],
        inputs: {'pod-log-lines': '5'},
        decidingStep: {once: {logged: /::warning.*list pods/}, changes: story.play(fail(), stall())},
        verdict: 'rollout_failed',
        check: result => expectWarning(result, /list pods/)
      }
    }
  }
]
