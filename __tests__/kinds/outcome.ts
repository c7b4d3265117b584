// What a whole pass makes of some objects, in a form that tables of cases can match.
import {expect, test} from '@jest/globals'
import {CHART} from '../fixtures/common.js'
import {FakeCluster, type Asked} from '../judge/fake-view.js'

export interface Asking extends Asked {
  timeIsUp?: boolean
}

/** Its clock starts at the present, as the fixtures' does. */
export function clusterOf(objects: object[]): FakeCluster {
  return Object.assign(new FakeCluster(objects), {now: Date.now()})
}

/** The verdict, and the fields of the first deployment. */
export function look(cluster: FakeCluster, {timeIsUp = false, ...asked}: Asking = {}) {
  const result = cluster.judge({charts: [CHART], ...asked}, timeIsUp)
  const requests = result.reconcileRequests.map(({resource, name}) => `${resource.kind} ${name}`)
  return {...result.deployments[0], ...result, requests}
}

export type Case = [title: string, objects: object[], expected: Record<string, unknown>, asking?: Asking]

export function testCases(cases: Case[]): void {
  for (const [title, objects, expected, asking] of cases) {
    test(title, () => expect(look(clusterOf(objects), asking)).toMatchObject(expected))
  }
}

const saying = (pattern: RegExp) => expect.stringMatching(pattern)

export const GREEN = {verdict: 'rolled_out', state: 'rolled_out', message: '', warnings: []}

export function greenBut(...warnings: RegExp[]) {
  return {...GREEN, warnings: warnings.map(saying)}
}

function explained(verdict: string, state: string) {
  return (message: RegExp, nextStep = /\w/) => ({verdict, state, message: saying(message), nextStep: saying(nextStep)})
}

export const waits = explained('pending', 'progressing')
export const fails = explained('rollout_failed', 'failed')
export const doesNotFollow = explained('not_applicable', 'not_following')
export const isSuspended = explained('not_applicable', 'suspended')
