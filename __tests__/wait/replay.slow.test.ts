// REPLAY_RUNS sets how many seeds are played, and REPLAY_SEED the first.
import {expect, test} from '@jest/globals'
import {SCENARIOS} from '../scenarios/cases/index.js'
import {RACES} from '../scenarios/cases/races.js'
import {Timeline} from './replay.js'

const RUNS = Number(process.env.REPLAY_RUNS ?? 400)
const FIRST_SEED = Number(process.env.REPLAY_SEED ?? 0)
const MOST_MS_PER_RUN = 3_000

// Every third run is a race, in which a lagging watch shows a rollout done that is not.
const races = RACES.map(scenario => new Timeline(scenario))
const others = SCENARIOS.filter(scenario => !RACES.includes(scenario)).map(scenario => new Timeline(scenario))

function timelineOf(seed: number): Timeline {
  const third = Math.floor(seed / 3)
  return seed % 3 === 0 ? races[third % races.length] : others[(seed - third - 1) % others.length]
}

test(
  `in ${RUNS} storms no run goes green early, and each reaches its timeline's verdict`,
  async () => {
    const failures: string[] = []
    for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
      const timeline = timelineOf(seed)
      const fault = await timeline.replay(seed).catch(String)
      if (fault) failures.push(`REPLAY_SEED=${seed} REPLAY_RUNS=1 "${timeline.scenario.title}": ${fault}`)
    }
    expect(failures).toEqual([])
  },
  RUNS * MOST_MS_PER_RUN + 30_000
)
