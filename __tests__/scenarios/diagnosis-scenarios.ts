// Saying why a rollout is stuck, and the inputs that act on it.
import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../fixtures/common.js'
import {attempt, deploy, fail, rollBack, stall} from '../fixtures/helm-controller.js'
import {hookJob} from '../fixtures/hooks.js'
import {pod, withContainer} from '../fixtures/pods.js'
import {ago} from '../fixtures/story.js'
import {endedWith, TROUBLES, type Trouble} from '../fixtures/troubles.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import type {Played} from '../lab/scenario/play.js'
import type {Backend, Names, Scenario} from '../lab/scenario/scenario.js'
import {showingLog, verify} from '../lab/scenario/verify.js'
import {deploymentIs, expectDeployment, expectWarning, saying, SHORT_TIMEOUT} from './cases/parts.js'

export interface Diagnosis extends Scenario {
  /** What the log, the summary, the comment and the document must each say. */
  says?: string[]
}

function reportsOf({result, github}: Played): Record<string, string> {
  const unescaped = (markdown: string) => markdown.replaceAll('\\', '')
  const {log, summary, outputs} = result
  return {log, summary: unescaped(summary), comment: unescaped(github.comments[0].body), document: outputs.document}
}

export function expectSaidEverywhere(played: Played, texts: readonly string[]): void {
  const everywhere = (text: string) => ({
    log: saying(text),
    summary: saying(text),
    comment: saying(text),
    document: saying(text)
  })
  for (const text of texts) expect(reportsOf(played)).toEqual(everywhere(text))
}

export async function verifyDiagnosis(scenario: Diagnosis, backend: Backend): Promise<void> {
  const played = await verify(scenario, backend)
  await showingLog(played.result, () => expectSaidEverywhere(played, scenario.says ?? []))
}

/** Helm has applied the Deployment and waits for it. */
function helmWaiting(names: Names) {
  const parts = fluxUpgrade(names, {retries: 1})
  const {before, source, story, web} = parts
  return {...parts, given: [...before, source(), ...story.play(ago(5_000, attempt(WANTED))), ...web.surging]}
}

function survivingRollback({title, objects, reason, says, noPod}: Trouble): Diagnosis {
  return {
    title: `explains ${title} while Helm waits, and still does after the rollback`,
    says: [reason, says],
    script(names) {
      const {given, web, story} = helmWaiting(names)
      const sick = (noPod ? ['a'] : ['a', 'b']).flatMap(suffix => objects(web.newSet, suffix))
      const oldPod = withContainer(pod(web.before[1], {state: 'crash-loop'}), {lastState: endedWith(99)})
      const back = web.next({version: PREVIOUS, generation: 3, revision: 1})
      const removals = [web.newSet, oldPod, ...sick].map(removed => ({removed}))
      return {
        given: [...given, oldPod, ...sick],
        decidingStep: {
          once: {logged: says},
          changes: [...story.play(fail()), back, ...removals, ...story.play(rollBack(), stall())]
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

export const failedHook: Diagnosis = {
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

export const TROUBLE_SCENARIOS = TROUBLES.map(survivingRollback)

export const DIAGNOSIS_SCENARIOS: Diagnosis[] = [
  ...TROUBLE_SCENARIOS,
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

export const POD_LOG = 'starting\n::error::not a command\npanic: the database is gone\n'

/** `serve` makes the cluster answer with POD_LOG for the previous run of the pod's container. */
export async function verifyPodLog(
  backend: Backend,
  serve: (crashing: ReturnType<typeof pod>) => void
): Promise<Played> {
  const script: Scenario['script'] = names => {
    const {given, web, story} = helmWaiting(names)
    const crashing = pod(web.newSet, {state: 'crash-loop'})
    serve(crashing)
    return {
      given: [...given, crashing],
      inputs: {'pod-log-lines': '2'},
      decidingStep: {once: {logged: 'the database is gone'}, changes: story.play(fail(), stall())},
      verdict: 'rollout_failed'
    }
  }
  const played = await verify({title: 'pod logs', script}, backend)
  const {log, ...published} = reportsOf(played)
  expect(log).not.toMatch(/\| starting|^\s*::error::not a command/m)
  expect(JSON.stringify([published, played.github.writes])).not.toContain('database')
  return played
}
