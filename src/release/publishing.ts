import type {Artifact} from '../model/document.js'
import type {Goal} from '../model/request.js'
import {listSome} from '../model/words.js'
import {poll, type PollOptions} from './poll.js'
import {helmRepository} from './registry/helm-repository.js'
import {ociRepository} from './registry/oci.js'
import type {RepositoryOptions} from './registry/repository.js'

/** Waits until every chart is in the chart repository. `record` is told the artifacts after each look. */
export async function waitForCharts(
  goal: Goal,
  options: RepositoryOptions,
  polling: PollOptions,
  record: (artifacts: Artifact[]) => void
): Promise<void> {
  const address = options.release.chartRepository
  const repository = address.startsWith('oci:') ? ociRepository(options) : helmRepository(options)
  const artifacts = new Map<string, Artifact>()
  const described = (charts: readonly string[]): string => `${listSome(charts)} ${goal.version} in ${address}`
  const advice = goal.chartsNamed
    ? 'Check the job that publishes the charts.'
    : 'Check the job that publishes the charts, or name those of this release in charts.'
  let missing = goal.charts

  await poll(polling, described(goal.charts), async () => {
    const sightings = await repository.find(missing, polling.signal)
    for (const {chart, artifact} of sightings) artifacts.set(chart, artifact)
    record([...artifacts.values()])

    const absent = sightings.filter(({artifact}) => artifact.state === 'missing')
    missing = absent.map(({chart}) => chart)
    if (missing.length === 0) return {found: undefined}
    const hint = absent.find(sighting => sighting.hint !== '')?.hint
    return {awaited: described(missing) + (hint === undefined ? '' : ` (${hint})`), advice}
  })
}
