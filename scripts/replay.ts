// Replays recordings and prints how each went, or shows what one holds. See docs/lab.md.
import {parseArgs} from 'node:util'
import {ReplayPool} from '../__tests__/lab/recording/pool.js'
import {readRecording} from '../__tests__/lab/recording/recording.js'
import {tableOf, type Row} from '../__tests__/lab/recording/table.js'
import {describeRun} from '../__tests__/lab/recording/trial.js'
import {scenariosMatching} from '../__tests__/scenarios/live/index.js'

const USAGE = 'Usage: npm run replay -- [--runs] [--report] [--json] [<part of an id>...]'

async function main(): Promise<void> {
  const flag = {type: 'boolean'} as const
  const options = {runs: flag, report: flag, json: flag, help: flag}
  const {values, positionals} = parseArgs({allowPositionals: true, options})
  if (values.help) return console.log(USAGE)
  const scenarios = scenariosMatching(positionals)
  if (values.json) return scenarios.forEach(({id}) => console.log(JSON.stringify(readRecording(id))))

  const pool = new ReplayPool()
  const trials = scenarios.map(async (scenario): Promise<Row> => ({scenario, trial: await pool.try(scenario.id)}))
  const rows = await Promise.all(trials).finally(() => pool.stop())
  for (const {scenario, trial} of rows) {
    if (values.runs)
      for (const run of trial.runs) console.log(`${scenario.id}: ${run.fault ?? 'right'} ${describeRun(run)}`)
    if (values.report) console.log(`# ${scenario.id}\n${trial.report}\n`)
  }
  console.log(tableOf(rows))
  const complaints = rows.flatMap(({scenario, trial}) => trial.complaints.map(text => `${scenario.id}: ${text}`))
  if (complaints.length > 0) throw new Error(`\n${complaints.join('\n')}`)
}

main().catch((error: Error) => {
  console.error(error.message)
  process.exitCode = 1
})
