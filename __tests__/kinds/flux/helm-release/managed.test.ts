import {describe, expect, test} from '@jest/globals'
import {helmRelease as kind} from '../../../../src/kinds/flux/helm-release/helm-release.js'
import {trimObject} from '../../../../src/model/trim.js'
import {PREVIOUS, WANTED} from '../../../fixtures/common.js'
import {attempt, deploy, helmSucceeds, stall} from '../../../fixtures/helm-controller.js'
import {deployment} from '../../../fixtures/workloads.js'
import type {Manifest} from '../../../lab/manifest.js'
import {clusterOf} from '../../outcome.js'
import {oci, patch, ran, release, rolledBack, torn} from './parts.js'

function judged(source: Manifest, object: Manifest) {
  const wanted = {type: 'chart', name: 'web', version: WANTED, named: true, repository: ''} as const
  return clusterOf([source]).pass(context => kind.judge(trimObject(kind.resource, object as any), wanted, context))
    .result
}

const timeOf = (object: Manifest, type: string) =>
  Date.parse(object.status.conditions.find((each: any) => each.type === type).lastTransitionTime)

describe('what a release tells of its objects', () => {
  test('who wrote them, which versions came before, and when Helm finished', () => {
    const object = release(ran(PREVIOUS), deploy(WANTED))
    const helm = {version: WANTED, otherVersions: [PREVIOUS]}
    expect(judged(oci(), object).release).toMatchObject({until: timeOf(object, 'Released'), helm})
  })

  test('a rollback ends with its own condition', () => {
    const object = release(ran(WANTED), rolledBack('1.3.0'), stall())
    expect(judged(oci('1.3.0'), object).release.until).toBe(timeOf(object, 'Remediated'))
  })

  const later = (object: Manifest) => [{...object.status.history[0], lastDeployed: '2099-01-01T00:00:00Z'}]
  test.each([
    ['while Helm is at work', release(ran(PREVIOUS), attempt(WANTED))],
    ['by the condition of a newer revision', release(ran(WANTED), attempt(WANTED), torn(helmSucceeds()))],
    [
      'by a condition from before it began',
      release(ran(WANTED), (object, at) => patch({status: {history: later(object)}})(object, at))
    ]
  ])('no end is told %s', (_title, object) => {
    expect(judged(oci(), object).release.until).toBeUndefined()
  })

  test("Flux's labels name the release that applied an object", () => {
    expect(kind.applierOf?.(deployment({of: release()}) as any)).toEqual({namespace: 'apps', name: 'web'})
    expect(kind.applierOf?.(oci() as any)).toBeUndefined()
  })
})

test.each([
  ['fetched', release(ran(PREVIOUS))],
  ['under way', release(ran(PREVIOUS), attempt('1.3.0'))],
  ['deployed', release(ran('1.3.0'))]
])('the status is about a later version that is %s', (_title, object) => {
  expect(judged(oci('1.3.0'), object).later).toEqual({version: '1.3.0'})
})
