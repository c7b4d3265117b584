// Plays one timeline in-process, in weather that a seed decides.
import {jest} from '@jest/globals'
import {createHash} from 'node:crypto'
import {parseDuration} from '../../src/inputs/duration.js'
import {passes} from '../../src/model/verdict.js'
import {json} from '../lab/embedded/replies.js'
import {statusObject} from '../lab/fault-proxy-faults.js'
import {customKindsOf, isAskedToReconcile, type Cue, type Scenario, type Script} from '../lab/scenario/scenario.js'
import type {Cut, Weather} from './network.js'
import {NAMES, Rig} from './rig.js'

const START = Date.UTC(2026, 0, 1)
const HOLD_MS = 150
// With so few faults to a stream, the client backs off for no longer than this.
const MOST_FAULTS = 3
const LONGEST_BACKOFF_MS = 1_100
// A script's own limits leave time for its steps on loopback, not in a storm.
const STRETCH = 20
const CUTS: Cut[] = ['reset', 'cut', 'drop', 'gone-event']

type Random = () => number

export class Timeline {
  private readonly script: Script
  private writesToVerdict: number | undefined

  constructor(readonly scenario: Scenario) {
    const now = jest.spyOn(Date, 'now').mockReturnValue(START)
    this.script = scenario.script(NAMES)
    now.mockRestore()
  }

  /** What went wrong, if anything. */
  async replay(seed: number): Promise<string | undefined> {
    const {verdict, steps = [], decidingStep, inputs} = this.script
    // In fair weather the wait ends at the very write that completes the rollout.
    this.writesToVerdict ??= (await this.play()).writes
    const {result, writes, timedOut} = await this.play(randomFrom(seed))

    const undecided = steps.flatMap(({changes}) => changes).length + (decidingStep ? 1 : 0)
    const needed = passes(result.verdict) ? Math.max(undecided, this.writesToVerdict) : undecided
    if (writes < needed) return `${result.verdict} after ${writes} of ${needed} writes: ${result.reason}`
    if (result.verdict !== verdict) return `${result.verdict} instead of ${verdict}: ${result.reason}`
    return timedOut && !inputs?.timeout ? 'only the look at the deadline found the verdict' : undefined
  }

  private async play(random?: Random) {
    const {given, role, onGitHub, steps = [], decidingStep, inputs = {}} = this.script
    const allSteps = decidingStep ? [...steps, decidingStep] : steps
    const rig = new Rig(given, {crds: customKindsOf(this.scenario), now: START})
    onGitHub?.(rig.github)
    if (role) rig.network.token = rig.api.access.addUser('waiter', role)
    if (random) rig.network.weather = storm(rig, random)
    rig.start(allSteps.length > 0 ? stretched({timeout: '10m', ...inputs}) : inputs, random)

    let writes = 0
    for (const {once, changes} of allSteps) {
      while (once && !rig.result && !isMet(once, rig)) await rig.clock.advance(HOLD_MS)
      for (const change of changes) {
        await rig.clock.advance(HOLD_MS * (random ? 4 * random() ** 3 : 1))
        if (rig.result) break
        rig.apply([change])
        writes++
      }
    }
    const result = await rig.end()
    return {result, writes, timedOut: START + result.afterMs >= rig.deadline}
  }
}

function stretched(inputs: Record<string, string>): Record<string, string> {
  const limits = ['timeout', 'follow-timeout', 'stable-for'].filter(name => inputs[name])
  return {...inputs, ...Object.fromEntries(limits.map(name => [name, `${parseDuration(inputs[name]) * STRETCH}ms`]))}
}

/** There is no log here. What a line of it proves is that the action has seen the cluster as it is. */
function isMet(cue: Cue, {api, network, clock}: Rig): boolean {
  if ('reconciled' in cue) return isAskedToReconcile(api.store.find(cue.reconciled), cue.annotation)
  return network.sent.length > 0 && network.inFlight === 0 && clock.now() - network.lastFaultAt > LONGEST_BACKOFF_MS
}

function storm(rig: Rig, random: Random): Weather {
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
function randomFrom(seed: number): Random {
  let state = createHash('sha256').update(String(seed)).digest().readUInt32BE()
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32
}
