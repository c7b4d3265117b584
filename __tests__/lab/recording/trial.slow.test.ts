// A replay has to be able to fail. These hold real recordings to claims that are untrue.
import {describe, expect, test} from '@jest/globals'
import type {Expectation} from './expectation.js'
import {readRecording, type Recording} from './recording.js'
import {tryRecording} from './trial.js'

const GOOD = readRecording('oci/upgrade')
const BAD = readRecording('oci/template-error')
const AN_HOUR = 3_600_000

const complaints = async (recording: Recording, expectation: Expectation) =>
  (await tryRecording(recording, expectation)).complaints
const trueAt = (at: number, recording: Recording) => ({...recording, truth: {...recording.truth, at}})

describe('a trial complains of', () => {
  test('a wrong verdict, once for all the replays that give it', async () => {
    expect(await complaints(GOOD, {verdict: 'rollout_failed'})).toEqual([
      expect.stringMatching(/^rolled_out in (\d+) of \1 replays, such as from point 0/)
    ])
  })

  test('a green before the truth', async () => {
    expect(await complaints(trueAt(AN_HOUR, GOOD), {verdict: 'rolled_out'})).toEqual([
      expect.stringMatching(/^early green in/)
    ])
  })

  test('a red before the truth', async () => {
    expect(await complaints(trueAt(AN_HOUR, BAD), {verdict: 'rollout_failed'})).toEqual([
      expect.stringMatching(/^early red in/)
    ])
  })

  test('a right verdict that only the deadline brought', async () => {
    const hurried = {...BAD, inputs: {...BAD.inputs, timeout: '15s'}}
    const expectation = {verdict: 'rollout_failed', retriesForEver: true} as const
    expect(await complaints(hurried, expectation)).toContainEqual(expect.stringMatching(/^late in/))
  })

  test('a late start that meets its deadline, unless the deployer retries for ever', async () => {
    const unbuilt = readRecording('commit/broken-build')
    expect(await complaints(unbuilt, {verdict: 'rollout_failed'})).toEqual([expect.stringMatching(/^late in/)])
    expect(await complaints(unbuilt, {verdict: 'rollout_failed', retriesForEver: true})).toEqual([])
  })

  test('what a report lacks and what it must not say, at the end and on the way', async () => {
    const claims = {says: [/no such words/], neverSays: [/nil pointer/]}
    expect(await complaints(BAD, {verdict: 'rollout_failed', ...claims, meanwhile: claims})).toEqual([
      'its report does not say /no such words/',
      'its report says /nil pointer/',
      'its report meanwhile does not say /no such words/',
      'its report meanwhile says /nil pointer/'
    ])
  })
})

test('the wait starts after each write to the HelmRelease, but never where the outcome cannot be known', async () => {
  const points = GOOD.changes.flatMap(({object}, index) => (object.kind === 'HelmRelease' ? [index + 1] : []))
  const unknowable = [{from: 0, to: points[1], why: 'This test says so.'}]
  const {runs} = await tryRecording({...GOOD, unknowable}, {verdict: 'rolled_out'})

  expect(runs.map(({point}) => point)).toEqual(expect.arrayContaining(points.slice(1)))
  expect(Math.min(...runs.map(({point}) => point))).toBe(points[1])
  expect(runs.filter(({seed}) => seed !== undefined).length).toBeGreaterThan(0)
})
