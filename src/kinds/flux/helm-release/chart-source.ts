import {lastSegment, nameOf, namespaceOf, timeOf, together, type View} from '../../../judge/api/index.js'
import type {ObjectRef} from '../../../model/kubernetes.js'
import {bareVersion, isVersion} from '../../../versions/version.js'
import type {VersionSelector} from '../../common/version-selector.js'
import {resolveReference} from '../common.js'
import {helmCharts, helmRepositories, ociRepositories, readSource, revisionOf, unfetchedSpec} from '../sources.js'
import type {Source} from '../sources.js'
import type {ChartTemplate, HelmRelease} from './resource.js'
import {chartSelector, ociSelector} from './selector.js'
import {attemptedVersion} from './status.js'

export interface ChartArtifact {
  /** Each is empty where the source does not tell. */
  chart: string
  version: string
  fetchedAt: number | undefined
  /** Whether the release has yet to load this very artifact. A tag pushed again differs only here. */
  unloaded: boolean
}

/** Where a HelmRelease gets its chart, whichever kinds of source that takes. */
export interface ChartSource {
  ref: ObjectRef
  selector: VersionSelector
  /** The sources that exist, upstream first. A HelmRepository of type `oci` does nothing, and is left out. */
  chain: Source[]
  /** Undefined when there is none. */
  artifact: ChartArtifact | undefined
  /** Why the artifact is about to be replaced; empty when it is not. */
  outdated: string
}

/** The object whose artifact the release loads. For `spec.chart` that is a HelmChart which Flux makes. */
export function sourceRefOf(release: HelmRelease): ObjectRef {
  const {chart, chartRef} = release.spec
  if (chartRef || !chart) return resolveReference(chartRef ?? {kind: 'source', name: ''}, release)
  const {namespace} = resolveReference(chart.spec.sourceRef, release)
  return {
    group: helmCharts.group,
    kind: helmCharts.kind,
    namespace,
    name: `${namespaceOf(release)}-${release.metadata.name}`
  }
}

export function readChartSource(release: HelmRelease, view: View): ChartSource {
  const ref = sourceRefOf(release)
  const {chart, chartRef} = release.spec
  if (chart && !chartRef) return {ref, ...fromTemplate(release, chart.spec, view)}

  const source = readSource(ref, view)
  if (!source) return {ref, chain: [], selector: {type: 'moving', follows: ''}, artifact: undefined, outdated: ''}
  const {version, sourceRef} = source.spec
  if (source.kind !== helmCharts.kind || !sourceRef) return {ref, ...fromArtifactSource(release, source)}
  const upstream = readSource(resolveReference(sourceRef, source), view)
  return {ref, ...fromHelmChart(release, {version, sourceRef}, source, upstream)}
}

type SourceFacts = Omit<ChartSource, 'ref'>

/** The revision of an OCIRepository or an ExternalArtifact reads `<tag>@<digest>`, or is a digest alone. */
export function splitRevision(revision: string): {tag: string; digest: string} {
  return {
    tag: revision.includes('@') ? revision.slice(0, revision.indexOf('@')) : '',
    digest: revision.includes(':') ? revision.slice(revision.indexOf('@') + 1) : ''
  }
}

function fromArtifactSource(release: HelmRelease, source: Source): SourceFacts {
  const {tag, digest} = splitRevision(revisionOf(source))
  const loaded = release.status?.lastAttemptedRevisionDigest
  return {
    chain: [source],
    selector: source.kind === ociRepositories.kind ? ociSelector(source) : {type: 'moving', follows: 'its artifact'},
    artifact: artifactOf(source, {
      chart: '',
      version: isVersion(tag) ? bareVersion(tag) : '',
      unloaded: digest && loaded ? !loaded.endsWith(digest) : attemptedVersion(release) === ''
    }),
    outdated: unfetchedSpec(source)
  }
}

function fromTemplate(release: HelmRelease, template: ChartTemplate, view: View): SourceFacts {
  const [source, upstream] = together(
    () => readSource(sourceRefOf(release), view),
    () => readSource(resolveReference(template.sourceRef, release), view)
  )
  const reading = fromHelmChart(release, template, source, upstream)
  if (source && !isCopyOf(template, source))
    return {...reading, outdated: `${nameOf(source)} has not been given the new spec yet`}
  // In a registry a chart may be kept under another name than its own. The release's generation shows a switch.
  const isMisnamed = upstream?.spec.type === 'oci'
  return isMisnamed ? {...reading, artifact: reading.artifact && {...reading.artifact, chart: ''}} : reading
}

function isCopyOf(template: ChartTemplate, {spec}: Source): boolean {
  const {chart, version, sourceRef} = spec
  return (
    chart === template.chart &&
    (version || '*') === (template.version || '*') &&
    (sourceRef ?? template.sourceRef).name === template.sourceRef.name
  )
}

function fromHelmChart(
  release: HelmRelease,
  asked: Omit<ChartTemplate, 'chart'>,
  source: Source | undefined,
  upstream: Source | undefined
): SourceFacts {
  const revision = revisionOf(source)
  const loaded = release.status?.lastAttemptedRevision
  const chain = [upstream, source].filter(item => item !== undefined).filter(({spec}) => spec.type !== 'oci')
  return {
    chain,
    selector: chartSelector(asked, upstream),
    artifact: artifactOf(source, {
      chart: lastSegment(source?.status?.observedChartName ?? ''),
      version: bareVersion(revision),
      unloaded: loaded !== undefined && loaded !== revision
    }),
    outdated: chain.map(unfetchedSpec).find(Boolean) ?? unbuiltRevision(source, upstream)
  }
}

function artifactOf(source: Source | undefined, facts: Omit<ChartArtifact, 'fetchedAt'>): ChartArtifact | undefined {
  const artifact = source?.status?.artifact
  return artifact?.revision ? {...facts, fetchedAt: timeOf(artifact.lastUpdateTime)} : undefined
}

/** An index changes with every chart in it, so only a checkout's new revision means a new build. */
function unbuiltRevision(source: Source | undefined, upstream: Source | undefined): string {
  if (!source || source.spec.suspend || upstream?.kind === helmRepositories.kind) return ''
  const [builtFrom, newest] = [source.status?.observedSourceArtifactRevision, revisionOf(upstream)]
  return builtFrom && newest && builtFrom !== newest ? `${nameOf(source)} has not been built from ${newest} yet` : ''
}
