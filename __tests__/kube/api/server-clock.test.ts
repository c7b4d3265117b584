import {expect, test} from '@jest/globals'
import {ServerClock} from '../../../src/kube/api/server-clock.js'
import {DEPLOYMENTS, failure, page, setUp} from './fixtures.js'

const NOON = Date.UTC(2026, 0, 1, 12)
const HOUR = 3_600_000
const dated = (time: number) => ({date: new Date(time).toUTCString()})

/** Each reply is a time of ours and how far the server is then ahead. It takes 40 ms, and is dated halfway. */
function hearing(...replies: [at: number, aheadMs: number][]) {
  const clock = new ServerClock()
  const leads = replies.map(([at, aheadMs]) => {
    clock.hear(dated(NOON + at + aheadMs), NOON + at - 20, NOON + at + 20)
    return clock.timeAt(NOON).now - NOON
  })
  return {leads, aheadMs: clock.timeAt(NOON).aheadMs}
}

test.each([0, 300, -300, 120_450, -120_450, 14 * HOUR])(
  'a clock that is %d ms ahead is never overestimated, never runs backwards, and is soon known well',
  skew => {
    const {leads, aheadMs} = hearing(...Array.from({length: 30}, (_, n): [number, number] => [n * 1_370, skew]))
    expect(leads).toEqual(leads.toSorted((a, b) => a - b))
    expect(leads[0]).toBeGreaterThan(skew - 1_050)
    expect(leads.at(-1)).toBeGreaterThan(skew - 100)
    expect(leads.at(-1)).toBeLessThanOrEqual(skew)
    expect(Math.abs(aheadMs - skew)).toBeLessThanOrEqual(skew === 0 ? 0 : 1_000)
  }
)

test.each([undefined, '', 'soon', '5', 'Thu, 01 Jan 1970 00:00:00 GMT', 'Thu, 01 Jan 2099 00:00:00 GMT'])(
  'a header of %j leaves us with our own clock',
  date => {
    const clock = new ServerClock()
    clock.hear({date}, NOON, NOON)
    expect(clock.timeAt(NOON)).toEqual({now: NOON, aheadMs: 0})
  }
)

test.each<[string, number[], number]>([
  ['one odd reply moves nothing', [0, HOUR], 0],
  ['nor do odd ones between good ones', [0, HOUR, HOUR, 0, HOUR], 0],
  ['nor odd ones that disagree', [0, HOUR, 2 * HOUR, 3 * HOUR], 0],
  ['a clock that was set forward is followed', [0, HOUR, HOUR, HOUR], HOUR],
  ['a first reply that was wrong is corrected', [HOUR, 0, 0, 0], 0]
])('%s', (_name, skews, expected) => {
  const {leads} = hearing(...skews.map((skew, n): [number, number] => [n * 1_000, skew]))
  expect(leads.at(-1)).toBe(expected - 20)
})

test("an error page does not tell the cluster's time, and a list does", async () => {
  const {names, cluster, clock, transport} = setUp({})
  const headers = dated(clock.now() + HOUR)
  transport.scripts.list = [failure(502, headers), {...page([]), headers}]
  await expect(names(DEPLOYMENTS)).rejects.toThrow('502')
  expect(cluster.time().now).toBe(clock.now())
  await names(DEPLOYMENTS)
  expect(cluster.time().now).toBe(clock.now() + HOUR)
})
