// Plays one timeline in-process, in weather that a seed decides.
import {jest} from '@jest/globals'
import {parseDuration} from '../../src/inputs/duration.js'
import {passes} from '../../src/model/verdict.js'
import {customKindsOf, isAskedToReconcile, type Cue, type Scenario, type Script} from '../lab/scenario/scenario.js'
import {NAMES, Rig} from './rig.js'
import {LONGEST_BACKOFF_MS, randomFrom, skewFrom, storm, type Random} from './storm.js'

const START = Date.UTC(2026, 0, 1)
const HOLD_MS = 150
// A script's own limits leave time for its steps on loopback, not in a storm.
const STRETCH = 20

export class Timeline {
  private readonly script: Script
  private writesToVerdict: number | undefined

  constructor(readonly scenario: Scenario) {
    const now = jest.spyOn(Date, 'now').mockReturnValue(START)
    this.script = scenario.script(NAMES)
    now.mockRestore()
  }

  get title(): string {
    return this.scenario.title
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
    if (random) rig.skew(skewFrom(random)).network.weather = storm(rig, random)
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
