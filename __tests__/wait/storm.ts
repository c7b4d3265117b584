// Weather that a seed decides: slow requests, lagging and broken watches, and failed reads.
import {createHash} from 'node:crypto'
import {json} from '../lab/embedded/replies.js'
import {statusObject} from '../lab/fault-proxy-faults.js'
import type {Cut, Weather} from './network.js'
import type {Rig} from './rig.js'

const MOST_FAULTS = 3
/** With so few faults to a stream, the client backs off for no longer than this. */
export const LONGEST_BACKOFF_MS = 1_100
const CUTS: Cut[] = ['reset', 'cut', 'drop', 'gone-event']

export type Random = () => number

/** How far a runner's clock is ahead of the cluster's. */
export function skewFrom(random: Random): number {
  const skews = [0, 700, -700, 150_000, -150_000, 3_600_000, -3_600_000]
  return skews[Math.floor(random() * skews.length)]
}

export function storm(rig: Rig, random: Random): Weather {
  const pick = <T>(...choices: T[]): T => choices[Math.floor(random() * choices.length)]
  const latencyMs = pick(0, 5, 50, 200)
  const faultRate = pick(0, 0.1, 0.3, 0.8)
  const faults = new Map<string, number>()
  const strikes = (key: string, rate: number, most = MOST_FAULTS) => {
    const count = faults.get(key) ?? 0
    return count < most && random() < rate && Boolean(faults.set(key, count + 1))
  }
  return ({verb, plural}) => {
    const trip = {upMs: random() * latencyMs, downMs: random() * latencyMs}
    if (verb === 'watch') {
      const lagMs = pick(0, 20, 300, 3_000)
      const cut = strikes(plural, faultRate) ? {afterMs: random() * 4_000, how: pick(...CUTS)} : undefined
      return {...trip, cut, lagMs: () => random() * lagMs}
    }
    // An outage at the deadline has a verdict of its own, but one lost request has not. Nor is a write sent twice.
    const late = rig.clock.now() >= rig.deadline
    if (verb === 'patch' || !strikes(late ? 'late' : plural, faultRate / 4, late ? 1 : MOST_FAULTS)) return trip
    const status = pick(410, 500, 503)
    return {...trip, instead: random() < 0.5 ? 'reset' : json(statusObject(status, 'Trouble', 'trouble'), status)}
  }
}

/** A linear congruential generator, with the seed scattered first so that neighbours have nothing in common. */
export function randomFrom(seed: number): Random {
  let state = createHash('sha256').update(String(seed)).digest().readUInt32BE()
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32
}
