// What the scenarios have in common.
import {expect} from '@jest/globals'
import type {ActionResult} from '../../lab/action/runner.js'
import type {Script} from '../../lab/scenario/scenario.js'

/** For scenarios that are meant to run out of time. A busy machine must have read the cluster well before it. */
export const SHORT_TIMEOUT = {timeout: '15s'}
/** For scenarios in which nothing follows the version. */
export const NO_FOLLOW = {'follow-timeout': '0'}

/** Checks the document's one deployment. */
export function expectDeployment({document}: ActionResult, expected: Record<string, unknown>): void {
  expect(document.deployments).toMatchObject([expected])
}

export function deploymentIs(expected: Record<string, unknown>): Script['check'] {
  return result => expectDeployment(result, expected)
}

export function expectWarning({document, log}: ActionResult, pattern: RegExp): void {
  expect(document.warnings).toContainEqual(expect.stringMatching(pattern))
  expect(log).toMatch(/^::warning/m)
}

export function saying(pattern: RegExp | string) {
  return typeof pattern === 'string' ? expect.stringContaining(pattern) : expect.stringMatching(pattern)
}
