import type {ObjectRef} from '../../../model/request.js'
import {bareVersion, isVersion} from '../../../versions/version.js'
import {namespaceOf} from '../../context.js'
import {timeOf} from '../../objects.js'
import {together, type View} from '../../view.js'
import {resolveReference} from '../flux/common.js'
import {
  helmCharts,
  helmRepositories,
  nameOf,
  ociRepositories,
  readLink,
  revisionOf,
  unfetchedSpec,
  type Link,
  type Source
} from '../flux/sources.js'
import {lastSegment} from '../kind.js'
import {chartFollows, MOVING, ociFollows, type Following} from './follows.js'
import type {ChartTemplate, HelmRelease} from './resource.js'
import {attemptedVersion} from './status.js'

export interface Artifact {
  /** Each is empty where the source does not tell. */
  chart: string
  version: string
  fetchedAt: number | undefined
  /** Whether the release has yet to load this very artifact. A tag pushed again differs only here. */
  unloaded: boolean
}

/** Where a HelmRelease gets its chart, whichever kinds of source that takes. */
export interface ChartSource extends Following {
  ref: ObjectRef
  /** The sources that exist, upstream first. A HelmRepository of type `oci` does nothing, and is left out. */
  chain: Link[]
  /** Undefined when there is none. */
  artifact: Artifact | undefined
  /** Why the artifact is about to be replaced; empty when it is not. */
  outdated: string
}

/** The object whose artifact the release loads. For `spec.chart` that is a HelmChart which Flux makes. */
export function sourceRefOf(release: HelmRelease): ObjectRef {
  const {chart, chartRef} = release.spec
  if (chartRef || !chart) return resolveReference(chartRef ?? {kind: 'source', name: ''}, release)
  const {namespace} = resolveReference(chart.spec.sourceRef, release)
  return {kind: helmCharts.kind, namespace, name: `${namespaceOf(release)}-${release.metadata.name}`}
}

export function readChartSource(release: HelmRelease, view: View): ChartSource {
  const ref = sourceRefOf(release)
  const {chart, chartRef} = release.spec
  if (chart && !chartRef) return {ref, ...fromTemplate(release, chart.spec, view)}

  const link = readLink(ref, view)
  if (!link) return {ref, chain: [], follows: '', selector: MOVING, artifact: undefined, outdated: ''}
  const {version, sourceRef} = link.object.spec
  if (link.resource !== helmCharts || !sourceRef) return {ref, ...fromArtifactSource(release, link)}
  const upstream = readLink(resolveReference(sourceRef, link.object), view)
  return {ref, ...fromHelmChart(release, {version, sourceRef}, link, upstream)}
}

type Reading = Omit<ChartSource, 'ref'>

/** An OCIRepository or an ExternalArtifact, whose revision reads `<tag>@<digest>` or is a digest alone. */
function fromArtifactSource(release: HelmRelease, link: Link): Reading {
  const revision = revisionOf(link)
  const tag = revision.includes('@') ? revision.slice(0, revision.indexOf('@')) : ''
  const digest = revision.includes(':') ? revision.slice(revision.indexOf('@') + 1) : ''
  const loaded = release.status?.lastAttemptedRevisionDigest
  return {
    chain: [link],
    ...(link.resource === ociRepositories ? ociFollows(link.object) : {follows: 'its artifact', selector: MOVING}),
    artifact: artifactOf(link, {
      chart: '',
      version: isVersion(tag) ? bareVersion(tag) : '',
      unloaded: digest && loaded ? !loaded.endsWith(digest) : attemptedVersion(release) === ''
    }),
    outdated: unfetchedSpec(link)
  }
}

function fromTemplate(release: HelmRelease, template: ChartTemplate, view: View): Reading {
  const [link, upstream] = together(
    () => readLink(sourceRefOf(release), view),
    () => readLink(resolveReference(template.sourceRef, release), view)
  )
  const reading = fromHelmChart(release, template, link, upstream)
  if (link && !isCopyOf(template, link.object))
    return {...reading, outdated: `${nameOf(link)} has not been given the new spec yet`}
  // In a registry a chart may be kept under another name than its own. The release's generation shows a switch.
  const isMisnamed = upstream?.object.spec.type === 'oci'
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
  link: Link | undefined,
  upstream: Link | undefined
): Reading {
  const revision = revisionOf(link)
  const loaded = release.status?.lastAttemptedRevision
  const chain = [upstream, link].filter(item => item !== undefined).filter(({object}) => object.spec.type !== 'oci')
  return {
    chain,
    ...chartFollows(asked, upstream?.object),
    artifact: artifactOf(link, {
      chart: lastSegment(link?.object.status?.observedChartName ?? ''),
      version: bareVersion(revision),
      unloaded: loaded !== undefined && loaded !== revision
    }),
    outdated: chain.map(unfetchedSpec).find(Boolean) ?? unbuiltRevision(link, upstream)
  }
}

function artifactOf(link: Link | undefined, facts: Omit<Artifact, 'fetchedAt'>): Artifact | undefined {
  const artifact = link?.object.status?.artifact
  return artifact?.revision ? {...facts, fetchedAt: timeOf(artifact.lastUpdateTime)} : undefined
}

/** An index changes with every chart in it, so only a checkout's new revision means a new build. */
function unbuiltRevision(link: Link | undefined, upstream: Link | undefined): string {
  if (!link || link.object.spec.suspend || upstream?.resource === helmRepositories) return ''
  const [builtFrom, newest] = [link.object.status?.observedSourceArtifactRevision, revisionOf(upstream)]
  return builtFrom && newest && builtFrom !== newest ? `${nameOf(link)} has not been built from ${newest} yet` : ''
}
