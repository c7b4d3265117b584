// Holds the wait to what the real controllers did. `npm run replay -- --runs <id>` shows each replay of one recording.
import {afterAll, expect, test} from '@jest/globals'
import {ReplayPool} from '../lab/recording/pool.js'
import {tableOf, type Row} from '../lab/recording/table.js'
import {LIVE_SCENARIOS} from '../scenarios/live/index.js'

// A test waits for its turn in the pool too, and the pool gives way to every other test.
const TIMEOUT_MS = 1_800_000

const pool = new ReplayPool()
const rows = new Map<string, Row>()

afterAll(() => {
  pool.stop()
  process.stdout.write(`${tableOf(LIVE_SCENARIOS.flatMap(({id}) => rows.get(id) ?? []))}\n`)
})

for (const scenario of LIVE_SCENARIOS) {
  test.concurrent(
    `${scenario.id}: ${scenario.title}`,
    async () => {
      const trial = await pool.try(scenario.id)
      rows.set(scenario.id, {scenario, trial})
      expect(trial.complaints).toEqual([])
    },
    TIMEOUT_MS
  )
}
