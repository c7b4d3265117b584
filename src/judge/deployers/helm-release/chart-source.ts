import type {Resource} from '../../../model/kubernetes.js'
import type {ObjectRef} from '../../../model/request.js'
import {describe} from '../../../model/words.js'
import {bareVersion, isVersion} from '../../../versions/version.js'
import {namespaceOf} from '../../context.js'
import {generationIsObserved} from '../../objects.js'
import {together, type View} from '../../view.js'
import {resolveReference} from '../flux/common.js'
import {helmCharts, ociRepositories, sourceResource, type Source} from '../flux/sources.js'
import type {Selector} from '../selector.js'
import type {HelmRelease} from './resource.js'

export interface Link {
  resource: Resource<Source>
  object: Source
}

/** Where a HelmRelease gets its chart, whichever kinds of source that takes. */
export interface ChartSource {
  ref: ObjectRef
  /** The sources that exist, upstream first. */
  chain: Link[]
  /** Why the artifact does not answer to the present specs; empty when it does. */
  lag: string
  follows: string
  selector: Selector
  /** The artifact's chart version; empty where its revision does not tell. */
  version: string
  /** Whether the release has yet to load this very artifact. A tag pushed again differs only here. */
  unloaded: boolean
}

export function readChartSource(release: HelmRelease, view: View): ChartSource {
  const {chart, chartRef} = release.spec
  if (!chartRef && chart) return fromTemplate(release, chart.spec, view)

  const ref = resolveReference(chartRef ?? {kind: 'source', name: ''}, release)
  const link = readLink(ref, view)
  if (!link) return {...NOTHING, ref, lag: `${describe(ref)} does not exist`}
  if (link.resource === ociRepositories) return fromOciRepository(release, ref, link)
  const {sourceRef} = link.object.spec
  if (link.resource === helmCharts && sourceRef) {
    const upstream = readLink(resolveReference(sourceRef, link.object), view)
    return fromHelmChart(release, ref, {...link.object.spec, sourceRef}, link, upstream)
  }
  const digest = digestOf(link)
  return {...NOTHING, ref, chain: [link], follows: 'its artifact', unloaded: differsFromLoaded(digest, release)}
}

const NOTHING = {
  chain: [],
  lag: '',
  follows: '',
  selector: {type: 'moving'},
  version: '',
  unloaded: false
} satisfies Omit<ChartSource, 'ref'>

function readLink({kind, namespace, name}: ObjectRef, view: View): Link | undefined {
  const resource = sourceResource(kind)
  const object = resource && view.get(resource, namespace, name)
  return resource && object && {resource, object}
}

function revisionOf(link: Link | undefined): string {
  return link?.object.status?.artifact?.revision ?? ''
}

function digestOf(link: Link): string {
  const revision = revisionOf(link)
  return revision.includes(':') ? revision.slice(revision.indexOf('@') + 1) : ''
}

function differsFromLoaded(digest: string, {status}: HelmRelease): boolean {
  const loaded = status?.lastAttemptedRevisionDigest
  return digest !== '' && !!loaded && !loaded.endsWith(digest)
}

function lagOf(ref: ObjectRef, link: Link): string {
  if (!generationIsObserved(link.object)) return `${describe(ref)} has not fetched what its spec asks for yet`
  return revisionOf(link) ? '' : `${describe(ref)} has no artifact yet`
}

function fromOciRepository(release: HelmRelease, ref: ObjectRef, link: Link): ChartSource {
  const [tag = ''] = revisionOf(link).split('@')
  return {
    ref,
    chain: [link],
    lag: lagOf(ref, link),
    ...ociSelector(link.object),
    version: isVersion(bareVersion(tag)) ? bareVersion(tag) : '',
    unloaded: differsFromLoaded(digestOf(link), release)
  }
}

function ociSelector({spec}: Source): Pick<ChartSource, 'follows' | 'selector'> {
  const {digest, semver, semverFilter: filter, tag} = spec.ref ?? {}
  if (digest) return {follows: `digest ${digest}`, selector: {type: 'fixed'}}
  if (semver) return {follows: `semver ${semver}`, selector: {type: 'range', range: semver, filter}}
  const version = bareVersion(tag ?? '')
  return {follows: `tag ${tag || 'latest'}`, selector: isVersion(version) ? {type: 'pin', version} : {type: 'moving'}}
}

type Template = NonNullable<HelmRelease['spec']['chart']>['spec']

function fromTemplate(release: HelmRelease, template: Template, view: View): ChartSource {
  const upstreamRef = resolveReference(template.sourceRef, release)
  const name = `${namespaceOf(release)}-${release.metadata.name}`
  const ref = {kind: helmCharts.kind, namespace: upstreamRef.namespace, name}
  const [link, upstream] = together(
    () => readLink(ref, view),
    () => readLink(upstreamRef, view)
  )
  const source = fromHelmChart(release, ref, template, link, upstream)
  const copy = link?.object.spec
  const outdated = copy && (copy.chart !== template.chart || (copy.version || '*') !== (template.version || '*'))
  return outdated ? {...source, lag: `${describe(ref)} has not been given the new spec yet`} : source
}

function fromHelmChart(
  release: HelmRelease,
  ref: ObjectRef,
  asked: Pick<Template, 'version' | 'sourceRef'>,
  link: Link | undefined,
  upstream: Link | undefined
): ChartSource {
  const revision = revisionOf(link)
  const loaded = release.status?.lastAttemptedRevision
  const fromRepository = asked.sourceRef.kind === 'HelmRepository'
  const builtFrom = link?.object.status?.observedSourceArtifactRevision
  const unbuilt = !fromRepository && !!builtFrom && !!upstream && builtFrom !== revisionOf(upstream)
  const lag = link ? lagOf(ref, link) : `${describe(ref)} does not exist yet`
  return {
    ref,
    chain: [upstream, link].filter(item => item !== undefined),
    lag: lag || (unbuilt ? `${describe(ref)} has not been built from the newest revision yet` : ''),
    ...(fromRepository ? repositorySelector(asked.version || '*') : checkoutSelector(asked.sourceRef.kind, upstream)),
    version: bareVersion(revision),
    unloaded: revision !== '' && !!loaded && loaded !== revision
  }
}

function repositorySelector(version: string): Pick<ChartSource, 'follows' | 'selector'> {
  if (isVersion(version)) return {follows: `version ${version}`, selector: {type: 'pin', version}}
  return {follows: `semver ${version}`, selector: {type: 'range', range: version}}
}

// From Git or a bucket the chart's `version` is ignored: whatever is there gets deployed.
function checkoutSelector(kind: string, upstream: Link | undefined): Pick<ChartSource, 'follows' | 'selector'> {
  const {commit, name, semver, tag, branch} = upstream?.object.spec.ref ?? {}
  const settled = upstream !== undefined && generationIsObserved(upstream.object)
  const pinned: Selector = {type: settled ? 'fixed' : 'moving'}
  if (commit) return {follows: `commit ${commit}`, selector: pinned}
  if (name) return {follows: `ref ${name}`, selector: name.startsWith('refs/tags/') ? pinned : {type: 'moving'}}
  if (semver) return {follows: `Git tags ${semver}`, selector: {type: 'moving'}}
  if (tag) return {follows: `tag ${tag}`, selector: pinned}
  return {
    follows: kind === 'GitRepository' ? `branch ${branch ?? 'master'}` : 'its contents',
    selector: {type: 'moving'}
  }
}
