import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {attempt, awaitRetry, fail, failBeforeStorage, rollBack, stall} from '../../fixtures/helm-controller.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import type {Scenario} from '../../lab/scenario/scenario.js'
import {deploymentIs, expectWarning, saying, SHORT_TIMEOUT} from './parts.js'

const CAUSE = 'timed out waiting for the condition'
const TEMPLATE_ERROR = 'execution error: image.tag is required'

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
    title: 'outlasts three quick failures of that kind',
    script(names) {
      const {story, source, before, complete} = fluxUpgrade(names)
      return {
        given: [...before, source(), ...story.play(...templateError(), ...templateError(), ...templateError())],
        decidingStep: {once: {logged: TEMPLATE_ERROR}, changes: complete()},
        verdict: 'rolled_out'
      }
    }
  }
]
