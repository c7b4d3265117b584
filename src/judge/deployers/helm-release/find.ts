import {keyOf, type Resource} from '../../../model/kubernetes.js'
import {searchScopes, type Context} from '../../context.js'
import {attempt, mapTogether, together, Unavailable, unlessForbidden} from '../../view.js'
import {resolveReference} from '../flux/common.js'
import {helmCharts, helmRepositories, ociRepositories, sourceResource, type Source} from '../flux/sources.js'
import {lastSegment, type Match} from '../kind.js'
import {sourceRefOf} from './chart-source.js'
import {helmReleases, type HelmRelease} from './resource.js'
import {newestEntry} from './status.js'

/** What a source calls its chart. A URL's or path's last segment is only a convention, so there may be several. */
function namesInSource({spec, status}: Source): string[] {
  return [status?.observedChartName, lastSegment(spec.chart ?? spec.url ?? '')].filter(name => name !== undefined)
}

/** What the release itself calls its chart. */
function namesInRelease(release: HelmRelease): string[] {
  const template = release.spec.chart?.spec
  const asked = template && lastSegment(template.chart)
  const deployed = asksByName(release) ? undefined : newestEntry(release)?.chartName
  return [asked, deployed].filter(name => name !== undefined)
}

/** A Helm repository knows charts by their real names, so a different one in the history is on its way out. */
function asksByName({spec}: HelmRelease): boolean {
  return spec.chart?.spec.sourceRef.kind === helmRepositories.kind
}

export function chartNameOf(release: HelmRelease): string {
  return newestEntry(release)?.chartName ?? namesInRelease(release)[0] ?? ''
}

export function findHelmReleases(namespace: string | undefined, context: Context): Match<HelmRelease>[] {
  const {view, goal} = context
  if (goal.charts.length === 0) return []
  const query = {resource: helmReleases, namespace}
  const wantedAmong = (names: string[]): string[] => goal.charts.filter(chart => names.includes(chart))

  // Most releases refer to one, so they are asked for in the same round trip as the releases.
  attempt(() => view.search({resource: ociRepositories, namespace}))
  const referredKinds = new Set(view.search(query).map(release => release.spec.chartRef?.kind))
  const index = indexSources(
    [ociRepositories, helmCharts].filter(({kind}) => referredKinds.has(kind)),
    source => wantedAmong(namesInSource(source)).length > 0,
    context
  )

  /** Undefined when the source was not among those searched. */
  const indexedNames = (release: HelmRelease): string[] | undefined => {
    if (!release.spec.chartRef) return asksByName(release) ? [] : undefined
    const ref = resolveReference(release.spec.chartRef, release)
    const searched = index.get(ref.kind)?.find(part => part.namespace === undefined || part.namespace === ref.namespace)
    const source = searched?.sources.get(`${ref.namespace}/${ref.name}`)
    return searched && (source ? namesInSource(source) : [])
  }
  const candidates = view.search(query, release => {
    const indexed = indexedNames(release)
    if (!indexed && !newestEntry(release)) return true
    return wantedAmong([...namesInRelease(release), ...(indexed ?? [])]).length > 0
  })

  return mapTogether(candidates, object => {
    const inSource = indexedNames(object) ?? (newestEntry(object) ? [] : readNames(object, context))
    const charts = wantedAmong([...namesInRelease(object), ...inSource])
    return charts.map((chart): Match<HelmRelease> => ({object, wanted: {type: 'chart', chart}}))
  }).flat()
}

interface SearchedSources {
  namespace: string | undefined
  sources: Map<string, Source>
}

/** The wanted sources by kind. Where a search is forbidden, each release's own source is read instead. */
function indexSources(
  resources: Resource<Source>[],
  isWanted: (source: Source) => boolean,
  {view, goal}: Context
): Map<string, SearchedSources[]> {
  const searchKind = (resource: Resource<Source>): SearchedSources[] =>
    mapTogether(searchScopes(goal), namespace => {
      const found = unlessForbidden(() => view.search({resource, namespace}, isWanted))
      if (found instanceof Unavailable) return []
      return [{namespace, sources: new Map(found.map(source => [keyOf(source), source]))}]
    }).flat()
  return new Map(mapTogether(resources, resource => [resource.kind, searchKind(resource)]))
}

/** A release that was never installed shows its chart only in its source. */
function readNames(release: HelmRelease, {view, remarks}: Context): string[] {
  const ref = sourceRefOf(release)
  const resource = sourceResource(ref.kind)
  if (!resource) return []
  const source = unlessForbidden(() => view.get(resource, ref.namespace, ref.name))
  if (!(source instanceof Unavailable)) return source ? namesInSource(source) : []
  remarks.couldNotSearch(source)
  return []
}

export function chartsOfHelmReleases(namespace: string | undefined, {view}: Context): string[] {
  const [releases, repositories] = together(
    () => view.search({resource: helmReleases, namespace}),
    () => attempt(() => view.search({resource: ociRepositories, namespace}))
  )
  const offered = repositories instanceof Unavailable ? [] : repositories.flatMap(namesInSource)
  return [...releases.flatMap(namesInRelease), ...offered]
}
