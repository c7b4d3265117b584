import type {Artifact} from '../model/document.js'
import {describeCharts, type ChartTarget} from '../model/goal.js'
import {poll, type PollOptions} from './poll.js'
import {helmRepository} from './registry/helm-repository.js'
import {ociRepository} from './registry/oci.js'
import type {FindCharts, RepositoryOptions} from './registry/repository.js'

function chartsIn(options: RepositoryOptions): FindCharts {
  return options.release.chartRepository.startsWith('oci:') ? ociRepository(options) : helmRepository(options)
}

/** The digest that the chart has in the chart repository now. Empty when that tells none. */
export async function digestOfChart(
  chart: ChartTarget,
  options: RepositoryOptions,
  signal: AbortSignal
): Promise<string> {
  const [sighting] = await chartsIn(options)([chart], signal)
  return sighting?.artifact.digest ?? ''
}

/** Waits until every chart is in the chart repository. `record` is told the artifacts after each look. */
export async function waitForCharts(
  charts: readonly ChartTarget[],
  options: RepositoryOptions,
  polling: PollOptions,
  record: (artifacts: ReadonlyMap<ChartTarget, Artifact>) => void
): Promise<void> {
  const address = options.release.chartRepository
  const find = chartsIn(options)
  const artifacts = new Map<ChartTarget, Artifact>()
  const described = (some: readonly ChartTarget[]): string => `${describeCharts(some)} in ${address}`
  const advice = charts.every(({named}) => named)
    ? 'Check the job that publishes the charts.'
    : 'Check the job that publishes the charts, or name those of this release in charts.'
  let missing = charts

  await poll(polling, described(charts), async () => {
    const sightings = await find(missing, polling.signal)
    for (const {chart, artifact} of sightings) artifacts.set(chart, artifact)
    record(artifacts)

    const absent = sightings.filter(({artifact}) => artifact.state === 'missing')
    missing = absent.map(({chart}) => chart)
    if (missing.length === 0) return {found: undefined}
    const hint = absent.find(sighting => sighting.hint !== '')?.hint
    return {awaited: described(missing) + (hint === undefined ? '' : ` (${hint})`), advice}
  })
}
