import type {Expectation} from './expectation.js'
import type {Trial} from './trial.js'

export interface Row {
  scenario: Expectation & {id: string}
  trial: Trial
}

/** A line for each recording, with its needless wait: from the truth to our verdict. */
export function tableOf(rows: readonly Row[]): string {
  const cells = [
    ['Recording', 'Replays', 'Wrong', 'Needless wait', 'From the worst start'],
    ...rows.map(({scenario: {id}, trial: {runs, needlessMs}}) => [
      id,
      String(runs.length),
      String(runs.filter(({fault}) => fault).length),
      seconds(needlessMs?.first),
      seconds(needlessMs?.worst)
    ])
  ]
  const widths = cells[0].map((_, column) => Math.max(...cells.map(line => line[column].length)))
  const lines = cells.map(line =>
    line
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('  ')
      .trimEnd()
  )
  const replays = rows.reduce((sum, {trial}) => sum + trial.runs.length, 0)
  const median = (verdict: string) => {
    const waits = rows
      .filter(({scenario}) => scenario.verdict === verdict)
      .map(({trial}) => trial.needlessMs?.first ?? Infinity)
    return `${seconds(waits.sort((a, b) => a - b)[Math.floor(waits.length / 2)])} for ${verdict}`
  }
  const medians = ['rolled_out', 'rollout_failed'].map(median).join(', ')
  return [...lines, '', `${rows.length} recordings, ${replays} replays. Median needless wait: ${medians}.`].join('\n')
}

function seconds(ms: number | undefined): string {
  return ms === undefined ? '-' : `${(ms / 1000).toFixed(1)} s`
}
