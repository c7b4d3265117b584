import type {KubeObject, Resource} from '../../../model/kubernetes.js'
import {pick, trimMetadata} from '../../objects.js'
import type {FluxInventory, FluxKubeConfig, FluxReference, FluxStatus} from '../flux/common.js'

/** One Helm revision. */
export interface HistoryEntry {
  name?: string
  namespace?: string
  version?: number
  status?: string
  chartName?: string
  chartVersion?: string
  lastDeployed?: string
}

export interface ActionSpec {
  remediation?: {retries?: number; strategy?: string}
  strategy?: {name?: string}
}

export interface HelmRelease extends KubeObject {
  spec: {
    suspend?: boolean
    chart?: {spec: {chart: string; version?: string; sourceRef: FluxReference}}
    chartRef?: FluxReference
    releaseName?: string
    targetNamespace?: string
    kubeConfig?: FluxKubeConfig
    install?: ActionSpec
    upgrade?: ActionSpec
  }
  status?: FluxStatus & {
    history?: HistoryEntry[]
    inventory?: FluxInventory
    lastAttemptedGeneration?: number
    lastAttemptedRevision?: string
    lastAttemptedRevisionDigest?: string
    lastAttemptedReleaseAction?: string
    failures?: number
    installFailures?: number
    upgradeFailures?: number
  }
}

/** All that Flux 2.1 and older serve. It is read only in order to say that it is too old. */
export const TOO_OLD_VERSION = 'v2beta1'

export const helmReleases: Resource<HelmRelease> = {
  kind: 'HelmRelease',
  group: 'helm.toolkit.fluxcd.io',
  plural: 'helmreleases',
  versions: ['v2', 'v2beta2', TOO_OLD_VERSION],
  trim: ({apiVersion, metadata, spec, status}) => ({
    apiVersion,
    metadata: trimMetadata(metadata),
    spec: pick(
      spec,
      'suspend',
      'chart',
      'chartRef',
      'releaseName',
      'targetNamespace',
      'kubeConfig',
      'install',
      'upgrade'
    ),
    status: status && {...status, history: status.history?.map(trimEntry).sort(newestFirst)}
  })
}

function trimEntry(entry: HistoryEntry): HistoryEntry {
  return pick(entry, 'name', 'namespace', 'version', 'status', 'chartName', 'chartVersion', 'lastDeployed')
}

function newestFirst(a: HistoryEntry, b: HistoryEntry): number {
  return (b.version ?? 0) - (a.version ?? 0)
}

export function newestEntry(release: HelmRelease): HistoryEntry | undefined {
  return release.status?.history?.[0]
}

/** After a failure without a rollback this is not the newest entry. */
export function deployedEntry(release: HelmRelease): HistoryEntry | undefined {
  return release.status?.history?.find(entry => entry.status === 'deployed')
}
