import {describe, expect, test} from '@jest/globals'
import {deployment} from '../../fixtures/workloads.js'
import {MINUTE} from '../waiting.js'
import {APPLYING, BEHIND, shipped, shipper, waitingFor, type Word} from './shipper.js'

const staging = shipper({name: 'staging'})
const SUSPENDED: Word = {...BEHIND, state: 'suspended', message: 'is suspended', nextStep: 'Resume it.'}

describe('a suspended copy', () => {
  test.each([
    ['wait', 'pending'],
    ['succeed', 'paused'],
    ['fail', 'rollout_failed']
  ] as const)('that asks for the change needs a person: on-pause %s', (onPause, verdict) => {
    const seen = waitingFor([staging, shipper({...SUSPENDED, asksForChange: true})], {onPause}).see()
    expect(seen).toMatchObject({verdict, reason: expect.stringContaining('is suspended, with a change still to apply')})
  })

  test.each([
    ['had begun needs a person', APPLYING, 'pending'],
    ['never asked is left behind', BEHIND, 'rolled_out']
  ])('that %s', (_title, before, verdict) => {
    const wait = waitingFor([staging, shipper(before)])
    wait.see()
    expect(wait.see(shipper(SUSPENDED)).verdict).toBe(verdict)
  })

  test('does not end the wait while another one is moving', () => {
    const given = [shipper({name: 'staging', ...APPLYING}), shipper({...SUSPENDED, asksForChange: true})]
    expect(waitingFor(given, {onPause: 'succeed'}).see().verdict).toBe('pending')
  })
})

describe("a deployer's own health check", () => {
  const saying = (failing: boolean) => shipper({unhealthy: {message: 'something is amiss', nextStep: 'Look.', failing}})
  const web = shipped(deployment())

  test('that is not ready holds the wait, and is unverified after two minutes', () => {
    const wait = waitingFor([saying(false), web])
    expect(wait.see()).toMatchObject({verdict: 'pending', reason: expect.stringContaining('something is amiss')})
    expect(wait.after(2 * MINUTE - 1).verdict).toBe('pending')
    expect(wait.after(1).verdict).toBe('unverified')
  })

  test('that fails never passes by waiting, and ends the wait only when it has lasted', () => {
    const wait = waitingFor([saying(true), web], {allowUnverified: true})
    expect(wait.atDeadline().verdict).toBe('timeout')
    expect(wait.after(2 * MINUTE).verdict).toBe('pending')
    expect(wait.atDeadline().verdict).toBe('rollout_failed')
    expect(wait.see(shipper()).verdict).toBe('rolled_out')
  })

  test.each([
    ['that fails is not', true, 'pending'],
    ['that is not ready is', false, 'paused']
  ])("%s explained by a workload's pause", (_title, failing, verdict) => {
    const paused = shipped(deployment({updated: 1, total: 3}), {spec: {paused: true}})
    expect(waitingFor([saying(failing), paused], {onPause: 'succeed'}).see().verdict).toBe(verdict)
  })

  test('is explained by an unfinished workload, for however long', () => {
    const wait = waitingFor([saying(false), shipped(deployment({updated: 1}))])
    wait.see()
    expect(wait.after(10 * MINUTE).reason).toContain('1 of 2 pods updated')
    expect(wait.see(web).verdict).toBe('pending')
  })
})

test('an artifact from outside is waited for until follow-timeout, or the deadline', () => {
  const waiting = (word: Word = {fromOutside: true}) =>
    waitingFor([shipper({...BEHIND, ...word})], {followTimeoutMs: MINUTE})
  const [patient, hurried, inside] = [waiting(), waiting(), waiting({})]
  expect([patient.see().verdict, inside.see().verdict]).toEqual(['pending', 'pending'])
  expect(patient.after(MINUTE)).toMatchObject({
    verdict: 'unverified',
    reason: expect.stringContaining('follow-timeout (1m)')
  })
  expect([hurried.atDeadline().verdict, inside.after(MINUTE).verdict]).toEqual(['unverified', 'pending'])
})

test('a failure stands, whatever is still to come from outside', () => {
  expect(waitingFor([shipper({state: 'failed', fromOutside: true})]).see().verdict).toBe('rollout_failed')
})
