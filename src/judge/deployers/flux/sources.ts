import type {KubeObject, Resource} from '../../../model/kubernetes.js'
import type {ObjectRef} from '../../../model/request.js'
import {describe} from '../../../model/words.js'
import {causeOf, conditionOf, generationIsObserved, pick, refOf, trimMetadata} from '../../objects.js'
import type {View} from '../../view.js'
import type {FluxReference, FluxStatus} from './common.js'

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
    sourceRef?: FluxReference
  }
  status?: FluxStatus & {
    artifact?: {revision?: string; lastUpdateTime?: string}
    observedChartName?: string
    observedSourceArtifactRevision?: string
  }
}

function sourceKind(kind: string, plural: string): Resource<Source> {
  return {
    kind,
    group: 'source.toolkit.fluxcd.io',
    plural,
    versions: ['v1', 'v1beta2'],
    trim: ({metadata, spec, status = {}}: Pick<Source, 'metadata' | 'status'> & Partial<Source>) => ({
      metadata: trimMetadata(metadata),
      spec: pick(spec ?? {}, 'suspend', 'interval', 'url', 'type', 'ref', 'chart', 'version', 'sourceRef'),
      status: {
        ...pick(status, 'observedGeneration', 'observedChartName', 'observedSourceArtifactRevision'),
        conditions: status.conditions?.filter(({type}) => type === 'Ready'),
        artifact: status.artifact && pick(status.artifact, 'revision', 'lastUpdateTime')
      }
    })
  }
}

export const ociRepositories = sourceKind('OCIRepository', 'ocirepositories')
export const helmCharts = sourceKind('HelmChart', 'helmcharts')
export const helmRepositories = sourceKind('HelmRepository', 'helmrepositories')
export const gitRepositories = sourceKind('GitRepository', 'gitrepositories')
export const buckets = sourceKind('Bucket', 'buckets')
export const externalArtifacts = sourceKind('ExternalArtifact', 'externalartifacts')

export const SOURCE_KINDS = [ociRepositories, helmCharts, helmRepositories, gitRepositories, buckets, externalArtifacts]

export function sourceResource(kind: string): Resource<Source> | undefined {
  return SOURCE_KINDS.find(resource => resource.kind === kind)
}

/** Why the source is failing, or empty. It keeps its old artifact meanwhile, so what reads it shows nothing. */
export function sourceTrouble(resource: Resource, source: Source): string {
  const ready = conditionOf(source, 'Ready')
  return ready?.status === 'False' ? `${describe(refOf(resource, source))} is failing: ${causeOf(ready)}` : ''
}

/** Whether Flux fetches this kind itself, and so heeds a request to look now. */
export function isPolled(resource: Resource): boolean {
  return resource !== externalArtifacts
}

export interface Link {
  resource: Resource<Source>
  object: Source
}

export function readLink({kind, namespace, name}: ObjectRef, view: View): Link | undefined {
  const resource = sourceResource(kind)
  const object = resource && view.get(resource, namespace, name)
  return resource && object && {resource, object}
}

export function nameOf({resource, object}: Link): string {
  return describe(refOf(resource, object))
}

export function revisionOf(link: Link | undefined): string {
  return link?.object.status?.artifact?.revision ?? ''
}

/** A source keeps its old artifact until it has fetched what its new spec asks for. */
export function unfetchedSpec(link: Link): string {
  const {spec, status} = link.object
  const isBehind = status?.observedGeneration !== undefined && !generationIsObserved(link.object)
  return isBehind && revisionOf(link) && !spec.suspend
    ? `${nameOf(link)} has not fetched what its spec asks for yet`
    : ''
}
