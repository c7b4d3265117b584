import {conditionOf, fetching, nameOf} from '../../judge/api/index.js'
import type {Context, Status, Wanted} from '../../judge/api/index.js'
import {desiredOfRepository, matchReaders} from './git-repository.js'
import type {ChartSource} from './helm-release/chart-source.js'
import type {HelmRelease} from './helm-release/resource.js'
import {revisionOf, sourceTrouble} from './sources.js'

export const matchChartReaders = matchReaders<HelmRelease>(({spec}) => spec.chart?.spec.sourceRef)

/** For a chart in the awaited commit's repository. Once it is built from the commit, the release's spec says the rest. */
export function awaitCommit(
  object: HelmRelease,
  {chain: [repository, chart]}: ChartSource,
  wanted: Wanted,
  context: Context
): Pick<Status, 'later'> & {lacking?: Status} {
  const commit = desiredOfRepository(object, repository, wanted, context)
  if (!commit || commit.lacking) return {lacking: commit?.lacking}
  // A HelmChart names the new revision before it has built it, and keeps its old artifact if that fails.
  if (!chart || conditionOf(chart, 'Ready')?.status === 'True') return {later: commit.later(revisionOf(repository))}
  return {lacking: fetching(sourceTrouble(chart) || `${nameOf(chart)} is building the chart`)}
}
