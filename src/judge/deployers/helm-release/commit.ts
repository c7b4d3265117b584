// HelmReleases whose chart lies in the repository of the awaited commit.
import type {Context} from '../../context.js'
import {conditionOf} from '../../objects.js'
import {findReaders, supplyOfCommit, type CommitSupply} from '../flux/git-repository.js'
import {nameOf, sourceTrouble} from '../flux/sources.js'
import {fetching, type Match, type Wanted} from '../kind.js'
import type {ChartSource} from './chart-source.js'
import {helmReleases, type HelmRelease} from './resource.js'

export function findReleasesOfRepository(namespace: string | undefined, context: Context): Match<HelmRelease>[] {
  return findReaders({resource: helmReleases, namespace}, ({spec}) => spec.chart?.spec.sourceRef, context)
}

/** Once the chart is built from the commit, the release's own spec says the rest. Throws Unavailable. */
export function awaitCommit(
  release: HelmRelease,
  {chain}: ChartSource,
  wanted: Wanted,
  context: Context
): CommitSupply {
  const [repository, chart] = chain
  const supply = supplyOfCommit({resource: helmReleases, object: release}, repository, wanted, context)
  // A HelmChart names the new revision before it has built it, and keeps its old artifact if that fails.
  if (!supply.fetched || !chart || conditionOf(chart.object, 'Ready')?.status === 'True') return supply
  return {lacking: fetching(sourceTrouble(chart.resource, chart.object) || `${nameOf(chart)} is building the chart`)}
}
