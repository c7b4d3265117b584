// REPLAY_RUNS sets how many seeds are played, and REPLAY_SEED the first. REPLAY_ONLY keeps those with it in the title.
import {expect, test} from '@jest/globals'
import {SCENARIOS} from '../scenarios/cases/index.js'
import {RACES} from '../scenarios/cases/races.js'
import {Timeline} from './replay.js'
import {replayUpheaval} from './stage.js'
import {UPHEAVALS} from './upheavals.js'

const RUNS = Number(process.env.REPLAY_RUNS ?? 400)
const FIRST_SEED = Number(process.env.REPLAY_SEED ?? 0)
const ONLY = process.env.REPLAY_ONLY ?? ''
const MOST_MS_PER_RUN = 3_000

// Every sixth run is a race, in which a lagging watch shows a rollout done that is not, and every sixth an upheaval.
const races = RACES.map(scenario => new Timeline(scenario))
const others = SCENARIOS.filter(scenario => !RACES.includes(scenario)).map(scenario => new Timeline(scenario))

const upheavals = UPHEAVALS.map(each => ({title: each.title, replay: (seed: number) => replayUpheaval(each, seed)}))

function timelineOf(seed: number): Pick<Timeline, 'title' | 'replay'> {
  const [round, turn] = [Math.floor(seed / 6), seed % 6]
  if (turn === 0) return races[round % races.length]
  return turn === 1 ? upheavals[round % upheavals.length] : others[(4 * round + turn - 2) % others.length]
}

test(
  `in ${RUNS} storms no run goes green early, and each reaches its timeline's verdict`,
  async () => {
    const failures: string[] = []
    for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
      const timeline = timelineOf(seed)
      if (!timeline.title.includes(ONLY)) continue
      const fault = await timeline.replay(seed).catch(String)
      if (fault) failures.push(`REPLAY_SEED=${seed} REPLAY_RUNS=1 "${timeline.title}": ${fault}`)
    }
    expect(failures).toEqual([])
  },
  RUNS * MOST_MS_PER_RUN + 30_000
)
