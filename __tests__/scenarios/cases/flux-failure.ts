import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {
  attempt,
  awaitRetry,
  deploy,
  fail,
  failBeforeStorage,
  failPrerequisite,
  finishTests,
  helmSucceeds,
  rollBack,
  stall,
  succeed
} from '../../fixtures/helm-controller.js'
import {ago} from '../../fixtures/story.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import type {Scenario} from '../../lab/scenario/scenario.js'
import {deploymentIs, expectWarning, saying, SHORT_TIMEOUT} from './parts.js'

const CAUSE = 'timed out waiting for the condition'
const TEMPLATE_ERROR = 'execution error: image.tag is required'
const MINUTE_MS = 60_000

const rolledBack = () => [attempt(WANTED), fail(CAUSE), rollBack(), awaitRetry()]
const templateError = () => [attempt(WANTED), failBeforeStorage(TEMPLATE_ERROR)]

export const failedUpgrade: Scenario = {
  title: 'fails, with the cause, when Flux gives up',
  script(names) {
    const {story, source, before} = fluxUpgrade(names)
    return {
      given: [...before, source(), ...story.play(attempt(WANTED))],
      decidingStep: {once: {logged: 'progressing'}, changes: story.play(fail(CAUSE), stall())},
      verdict: 'rollout_failed',
      check: deploymentIs({state: 'failed', message: saying(CAUSE)})
    }
  }
}

export const FLUX_FAILURE: Scenario[] = [
  {
    title: 'says what it was rolled back to, and why, though the old pods are healthy',
    script(names) {
      const {story, source, before} = fluxUpgrade(names, {retries: 1})
      return {
        given: [...before, source(), ...story.play(...rolledBack(), attempt(WANTED), fail(CAUSE), rollBack(), stall())],
        verdict: 'rollout_failed',
        check: deploymentIs({runningVersion: PREVIOUS, message: saying(new RegExp(`rolled back to 1.1.0.*${CAUSE}`))})
      }
    }
  },
  {
    title: 'shows a failed attempt at once, and passes when the retry succeeds',
    script(names) {
      const {story, web, source, before} = fluxUpgrade(names, {retries: 1})
      return {
        given: [...before, source()],
        steps: [
          {once: {logged: 'progressing'}, changes: story.play(...rolledBack())},
          {once: {logged: CAUSE}, changes: [...story.play(attempt(WANTED)), ...web.applied, ...web.done]}
        ],
        decidingStep: {changes: story.play(succeed())},
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'fail-fast ends at the first failed attempt',
    script(names) {
      const {story, source, before} = fluxUpgrade(names, {retries: 3})
      return {
        given: [...before, source(), ...story.play(attempt(WANTED))],
        inputs: {'fail-fast': 'true'},
        decidingStep: {once: {logged: 'progressing'}, changes: story.play(fail(CAUSE))},
        verdict: 'rollout_failed',
        check: deploymentIs({state: 'failed', message: saying(CAUSE)})
      }
    }
  },
  {
    title: 'fails, rather than times out, when time ends after a failed attempt',
    script(names) {
      const {story, source, before} = fluxUpgrade(names, {retries: 3})
      return {
        given: [...before, source(), ...story.play(...rolledBack())],
        inputs: SHORT_TIMEOUT,
        verdict: 'rollout_failed',
        check: deploymentIs({state: 'failed', message: saying('rolled back to 1.1.0')})
      }
    }
  },
  {
    title: "does not take an earlier version's failure for this one's, even with fail-fast",
    script(names) {
      const {story, web, source, before} = fluxUpgrade(names)
      return {
        given: [...before, source('1.1.9'), ...story.play(attempt('1.1.9'), fail(CAUSE), stall())],
        inputs: {'fail-fast': 'true'},
        steps: [{once: {logged: 'progressing'}, changes: [source(), ...story.play(attempt(WANTED))]}],
        decidingStep: {changes: [...web.applied, ...web.done, ...story.play(succeed())]},
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: "passes with a warning when the version runs and Ready is False from another version's attempt",
    script(names) {
      const {story, source, before, complete} = fluxUpgrade(names)
      return {
        given: [
          ...before,
          ...complete(),
          source('1.3.0'),
          ...story.play(attempt('1.3.0'), fail(), rollBack(), stall())
        ],
        verdict: 'rolled_out',
        check: result => expectWarning(result, /1\.3\.0/)
      }
    }
  },
  {
    title: 'fails on an error that never stalls, once it has lasted two minutes and three attempts',
    script(names) {
      const {story, source, before} = fluxUpgrade(names)
      return {
        given: [...before, source(), ...story.play(ago(3 * MINUTE_MS, ...templateError()))],
        steps: [{once: {logged: TEMPLATE_ERROR}, changes: story.play(...templateError(), attempt(WANTED))}],
        decidingStep: {changes: story.play(failBeforeStorage(TEMPLATE_ERROR))},
        verdict: 'rollout_failed',
        check: deploymentIs({state: 'failed', runningVersion: PREVIOUS, message: saying(TEMPLATE_ERROR)})
      }
    }
  },
  {
    title: 'outlasts three quick failures of that kind',
    script(names) {
      const {story, source, before, complete} = fluxUpgrade(names)
      return {
        given: [...before, source(), ...story.play(...templateError(), ...templateError(), ...templateError())],
        decidingStep: {once: {logged: TEMPLATE_ERROR}, changes: complete()},
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'fails when the Helm tests fail, though the version is deployed',
    script(names) {
      const {story, web, source, before} = fluxUpgrade(names, {spec: {test: {enable: true}}})
      const tested = [...before, ...story.play(finishTests(true))]
      return {
        given: [...tested, source(), ...web.applied, ...web.done, ...story.play(attempt(WANTED), helmSucceeds())],
        decidingStep: {once: {logged: 'progressing'}, changes: story.play(finishTests(false), stall())},
        verdict: 'rollout_failed',
        check: deploymentIs({state: 'failed', message: saying('smoke-test')})
      }
    }
  },
  {
    title: 'waits for a dependency, saying so',
    script(names) {
      const {story, web, source, before} = fluxUpgrade(names)
      const message = "dependency 'platform/database' is not ready"
      return {
        given: [...before, source(), ...story.play(failPrerequisite('DependencyNotReady', message))],
        inputs: {'fail-fast': 'true'},
        decidingStep: {once: {logged: message}, changes: [...web.applied, ...web.done, ...story.play(deploy(WANTED))]},
        verdict: 'rolled_out'
      }
    }
  }
]
