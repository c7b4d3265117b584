import {
  causeOf,
  conditionOf,
  generationIsObserved,
  nameOf,
  Unavailable,
  unlessForbidden
} from '../../judge/api/index.js'
import type {Context, View} from '../../judge/api/index.js'
import {defineResource, type KubeObject, type ObjectRef, type Resource} from '../../model/kubernetes.js'
import {pick} from '../../model/trim.js'
import {reconcileRequest, SOURCE_GROUP, type FluxReference, type FluxStatus} from './common.js'

export interface SourceArtifact {
  revision?: string
  digest?: string
  lastUpdateTime?: string
}

/** Any kind of Flux's source group. Each uses some of these fields. */
export interface Source extends KubeObject {
  spec: {
    suspend?: boolean
    interval?: string
    url?: string
    /** `oci` on a HelmRepository that has no index and no status. */
    type?: string
    ref?: Partial<Record<'digest' | 'semver' | 'semverFilter' | 'tag' | 'commit' | 'name' | 'branch', string>>
    chart?: string
    version?: string
    valuesFiles?: string[]
    reconcileStrategy?: string
    sourceRef?: FluxReference
  }
  status?: FluxStatus & {
    artifact?: SourceArtifact
    observedChartName?: string
    observedSourceArtifactRevision?: string
  }
}

function sourceKind(kind: string, plural: string): Resource<Source> {
  return defineResource<Source>(kind, `${plural}.${SOURCE_GROUP}`, ['v1', 'v1beta2'], ({spec, status = {}}) => ({
    spec: pick(
      spec,
      'suspend',
      'interval',
      'url',
      'type',
      'ref',
      'chart',
      'version',
      'valuesFiles',
      'reconcileStrategy',
      'sourceRef'
    ),
    status: {
      ...pick(status, 'observedGeneration', 'observedChartName', 'observedSourceArtifactRevision'),
      conditions: status.conditions?.filter(({type}) => type === 'Ready' || type === 'Stalled'),
      artifact: status.artifact && pick(status.artifact, 'revision', 'digest', 'lastUpdateTime')
    }
  }))
}

export const ociRepositories = sourceKind('OCIRepository', 'ocirepositories')
export const helmCharts = sourceKind('HelmChart', 'helmcharts')
export const helmRepositories = sourceKind('HelmRepository', 'helmrepositories')
export const gitRepositories = sourceKind('GitRepository', 'gitrepositories')
export const buckets = sourceKind('Bucket', 'buckets')
export const externalArtifacts = sourceKind('ExternalArtifact', 'externalartifacts')

export const SOURCE_KINDS = [ociRepositories, helmCharts, helmRepositories, gitRepositories, buckets, externalArtifacts]

export function readSource({kind, namespace, name}: ObjectRef, view: View): Source | undefined {
  const resource = SOURCE_KINDS.find(each => each.kind === kind)
  return resource && view.get(resource, namespace, name)
}

/** For matching its reader. One that may not be read counts as absent, and as a search that could not be made. */
export function sourceToMatch(ref: ObjectRef, {view, remarks}: Context): Source | undefined {
  const source = unlessForbidden(() => readSource(ref, view))
  if (!(source instanceof Unavailable)) return source
  remarks.couldNotSearch(source)
  return undefined
}

export function revisionOf(source: Source | undefined): string {
  return source?.status?.artifact?.revision ?? ''
}

/** Why the source is failing, or empty. It keeps its old artifact meanwhile, so what reads it shows nothing. */
export function sourceTrouble(source: Source): string {
  const ready = conditionOf(source, 'Ready')
  return ready?.status === 'False' ? `${nameOf(source)} is failing: ${causeOf(ready)}` : ''
}

/** Whether Flux fetches this kind itself, and so heeds a request to look now. */
export function isPolled({kind}: {kind: string}): boolean {
  return kind !== externalArtifacts.kind
}

export function requestFetch(source: Source, {remarks}: Context): void {
  const resource = SOURCE_KINDS.filter(isPolled).find(({kind}) => kind === source.kind)
  if (resource) remarks.reconcileRequests.push(reconcileRequest(resource, source))
}

/** A source keeps its old artifact until it has fetched what its new spec asks for. */
export function unfetchedSpec(source: Source): string {
  const {spec, status} = source
  const isBehind = status?.observedGeneration !== undefined && !generationIsObserved(source)
  return isBehind && revisionOf(source) && !spec.suspend
    ? `${nameOf(source)} has not fetched what its spec asks for yet`
    : ''
}
