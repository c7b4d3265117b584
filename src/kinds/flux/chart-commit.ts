// A HelmRelease's end of a commit's trace. Once its source holds the commit, the release's own spec says the rest.
import {nameOf, timeOf, type Context, type Status, type Wanted} from '../../judge/api/index.js'
import {suspension} from './common.js'
import type {ChartSource} from './helm-release/chart-source.js'
import type {HelmRelease} from './helm-release/resource.js'
import {newestEntry} from './helm-release/status.js'
import {helmCharts, revisionOf} from './sources.js'
import {changedInChart} from './trace/chart.js'
import {matchReaders} from './trace/match.js'
import {traceCommit, type Trace} from './trace/trace.js'

export const matchChartReaders = matchReaders<HelmRelease>(({spec}) => spec.chartRef ?? spec.chart?.spec.sourceRef)

export function awaitCommit(
  release: HelmRelease,
  {chain, artifact}: ChartSource,
  wanted: Wanted,
  context: Context
): Pick<Status, 'later'> & {lacking?: Status; trace?: Trace} {
  // Until Flux has made the release's HelmChart, the chain ends at the repository.
  const source = chain.at(-1)
  const {chartVersion, lastDeployed} = newestEntry(release) ?? {}
  const hasItsVersion = source?.kind === helmCharts.kind && chartVersion === revisionOf(source)
  const deployedAt = hasItsVersion ? timeOf(lastDeployed) : undefined
  const trace = traceCommit({source, reader: release, deployedAt}, wanted, context)
  if (!trace) return {}

  const lacking = trace.lacking ?? (release.spec.suspend && artifact?.unloaded ? suspension(release) : undefined)
  if (lacking?.state === 'suspended') return {trace, lacking: {...lacking, asksForChange: changesChart(trace)}}
  if (!trace.lacking && trace.lineage.via === 'generator' && (timeOf(lastDeployed) ?? 0) < (trace.unannouncedAt ?? 0)) {
    context.remarks.unverified(
      `${nameOf(trace.lineage.source)} takes its revision from another source, so Flux does not upgrade for a commit`,
      `Remove \`revision\` from that artifact in ${nameOf(trace.lineage.generator)}.`
    )
  }
  return {trace, lacking, later: trace.later}
}

function changesChart({lineage, trail}: Trace): boolean {
  return lineage.via === 'chart' && (changedInChart(lineage, trail) ?? []).length > 0
}
