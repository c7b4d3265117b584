import {describe, expect, test} from '@jest/globals'
import {pod} from '../../fixtures/pods.js'
import {statefulSet} from '../../fixtures/workloads.js'
import {naming, Waiting} from '../../judge/waiting.js'

const [FIRST, SECOND, THIRD] = ['1.1.0', '1.2.0', '1.3.0']
const revisionOf = (version: string) => statefulSet({version}).status.updateRevision

/** A StatefulSet that began at the first version and now asks for `version`, with pods of these, by ordinal. */
function partitioned(partition: number, version: string, versions: string[]) {
  const at = (wanted: string) => versions.filter(each => each === wanted).length
  const status = {currentRevision: revisionOf(FIRST), currentReplicas: at(FIRST)}
  const set = statefulSet({version, partition, wanted: versions.length, updated: at(version)}, {status})
  const pods = versions.map((each, ordinal) => pod(statefulSet({version: each}), {suffix: String(ordinal)}))
  return new Waiting([set, ...pods.toReversed()], naming(set))
}

describe('a StatefulSet with a partition', () => {
  test.each([
    ['has updated its canary', 2, SECOND, [FIRST, FIRST, SECOND], 'rolled_out'],
    ['keeps pods of two earlier revisions', 2, THIRD, [FIRST, SECOND, THIRD], 'rolled_out'],
    ['has taken its canary back', 2, FIRST, [FIRST, FIRST, FIRST], 'rolled_out'],
    ['has yet to replace a reverted canary', 2, FIRST, [FIRST, FIRST, SECOND], 'pending'],
    ['keeps a reverted pod below the partition', 2, FIRST, [FIRST, SECOND, FIRST], 'pending'],
    ['has gone back by one revision, but its canary has not', 2, SECOND, [FIRST, SECOND, THIRD], 'pending']
  ])('that %s', (_title, partition, version, versions, verdict) => {
    expect(partitioned(partition, version, versions).see().verdict).toBe(verdict)
  })

  test.each([
    ['an ordinary canary', 'forbidden', [FIRST, FIRST, THIRD], 'unverified', /^[^;]*between two crashes[^;]*$/],
    ['a third revision', 'forbidden', [FIRST, SECOND, THIRD], 'unverified', /partition/],
    ['a third revision', 'unreachable', [FIRST, SECOND, THIRD], 'pending', /pods/]
  ] as const)('and %s, whose pods are %s', (_title, why, versions, verdict, reason) => {
    const wait = partitioned(2, THIRD, [...versions]).cannotRead(why, 'Pod')
    expect(wait.see()).toMatchObject({verdict, reason: expect.stringMatching(reason)})
  })
})
