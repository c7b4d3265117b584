// Plays a story that does more to a cluster than write to it, in weather that a seed decides.
import {jest} from '@jest/globals'
import type {Verdict} from '../../src/model/verdict.js'
import type {Change} from '../lab/scenario/scenario.js'
import {Rig} from './rig.js'
import {randomFrom, skewFrom, storm, type Random} from './storm.js'

const START = Date.UTC(2026, 0, 1)
const TIMEOUT_MS = 150_000
const STEP_MS = 150
const LONGEST_WRITE_MS = 600

export interface Upheaval {
  title: string
  play(stage: Stage): Promise<void>
}

export class Stage {
  readonly cluster = new Rig([], {now: START})
  private readonly runs: {rig: Rig; verdicts: Verdict[]}[] = []

  /** Without `random`, the weather is fair. */
  constructor(private readonly random?: Random) {}

  /** What the cluster has been like for a while. */
  async given(changes: readonly Change[]): Promise<void> {
    this.cluster.apply(changes)
    await this.pass(600_000)
  }

  /** Starts a wait, which has to end in one of the verdicts. */
  wait(verdicts: Verdict | Verdict[], inputs: Record<string, string> = {}): Rig {
    const {random} = this
    const rig = new Rig([], {beside: this.cluster})
    if (random) rig.skew(skewFrom(random)).network.weather = storm(rig, random)
    this.runs.push({rig, verdicts: [verdicts].flat()})
    return rig.start({timeout: `${TIMEOUT_MS}ms`, ...inputs}, random)
  }

  async write(...changes: Change[]): Promise<void> {
    for (const change of changes) {
      await this.pass(this.random ? LONGEST_WRITE_MS * this.random() ** 3 : STEP_MS)
      this.cluster.apply([change])
    }
  }

  pass(ms: number): Promise<void> {
    return this.cluster.clock.advance(ms)
  }

  /** Until the wait has told its user of all this. */
  async told(rig: Rig, ...texts: string[]): Promise<void> {
    while (!texts.every(text => JSON.stringify(rig.told.at(-1) ?? '').includes(text))) {
      this.goesOn(rig, `before it told of ${texts.join(', ')}`)
      await this.pass(STEP_MS)
    }
  }

  goesOn({result}: Rig, when = 'too early'): void {
    if (result) throw new Error(`${result.verdict} ${when}: ${result.reason}`)
  }

  async end(): Promise<string | undefined> {
    await this.cluster.clock.run(Promise.all(this.runs.map(({rig}) => rig.finished)))
    for (const {rig, verdicts} of this.runs) {
      const {verdict, reason, afterMs} = await rig.end()
      // While a storm's server errors go on, a right that was taken away cannot be told from a server that is starting.
      if (this.random && verdicts.includes('usage') && reason.includes('may still be starting')) continue
      if (!verdicts.includes(verdict)) return `${verdict} instead of ${verdicts.join(' or ')}: ${reason}`
      if (!verdicts.includes('timeout') && afterMs >= TIMEOUT_MS)
        return 'only the look at the deadline found the verdict'
    }
    return undefined
  }
}

/** What went wrong, if anything. Without a seed, the weather is fair. */
export async function replayUpheaval(upheaval: Upheaval, seed?: number): Promise<string | undefined> {
  const stage = new Stage(seed === undefined ? undefined : randomFrom(seed))
  // Fixtures stamp what they make with it.
  const now = jest.spyOn(Date, 'now').mockImplementation(() => stage.cluster.clock.now())
  try {
    await upheaval.play(stage)
    return await stage.end()
  } finally {
    now.mockRestore()
  }
}
