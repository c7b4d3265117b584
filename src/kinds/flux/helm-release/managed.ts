import {createHash} from 'node:crypto'
import {conditionOf, namespaceOf, timeOf} from '../../../judge/api/index.js'
import type {Index, ManagedObjects, Release} from '../../../judge/api/index.js'
import {keyOf} from '../../../model/kubernetes.js'
import {sameVersion} from '../../../versions/version.js'
import {helmSelector} from '../../common/helm.js'
import {kubeconfigOf, readInventory} from '../common.js'
import type {DesiredChart} from './desired.js'
import type {HelmRelease} from './resource.js'
import {
  actionOfThisRun,
  attemptedVersion,
  hasJustReleased,
  isOverlaid,
  isReleasing,
  newestEntry,
  strayFailure
} from './status.js'

const LONGEST_RELEASE_NAME = 53

const byRelease: Index = {
  keysOf: ({metadata: {labels = {}}}) => [
    `${labels['helm.toolkit.fluxcd.io/namespace'] ?? ''}/${labels['helm.toolkit.fluxcd.io/name'] ?? ''}`
  ]
}

export function managedBy(release: HelmRelease): ManagedObjects {
  return {
    inventory: readInventory(release.status?.inventory),
    selector: {
      label: {key: 'helm.toolkit.fluxcd.io/name', value: release.metadata.name},
      owns: ({metadata}) => metadata.labels?.['helm.toolkit.fluxcd.io/namespace'] === namespaceOf(release),
      byIndex: {index: byRelease, key: keyOf(release)}
    },
    lastResort: helmSelector(helmReleaseOf(release)),
    remote: kubeconfigOf(release)
  }
}

export function releaseOf(release: HelmRelease, desired: DesiredChart): Release {
  const {version} = desired
  const live = whatIsLive(release, desired)
  return {live, since: startOf(release, version, live), helm: {...helmReleaseOf(release), version}}
}

function whatIsLive(release: HelmRelease, {version, runs, later, statusIsStale}: DesiredChart): Release['live'] {
  if (statusIsStale) return 'previous'
  if (runs) return strayFailure(release) && isOverlaid(release) ? 'mixed' : 'desired'
  if (later || !sameVersion(attemptedVersion(release), version)) return 'previous'
  // A rollback or a retry may already be at work on what a failed attempt left.
  const {chartVersion = '', status} = newestEntry(release) ?? {}
  const isLeftOver = sameVersion(chartVersion, version) && status !== 'uninstalled'
  return isReleasing(release) || hasJustReleased(release) || isLeftOver ? 'applying' : 'previous'
}

/** When Helm began the attempt at this version. The history has it only afterwards. */
function startOf(release: HelmRelease, version: string, live: Release['live']): number | undefined {
  const entry = release.status?.history?.find(({chartVersion = ''}) => sameVersion(chartVersion, version))
  if (live !== 'applying') return timeOf(entry?.lastDeployed)
  if (isReleasing(release)) return timeOf(conditionOf(release, 'Ready')?.lastTransitionTime)
  return timeOf(entry?.lastDeployed ?? actionOfThisRun(release)?.lastTransitionTime)
}

function helmReleaseOf(release: HelmRelease): {name: string; namespace: string} {
  const namespace = release.spec.targetNamespace || namespaceOf(release)
  return {name: newestEntry(release)?.name ?? releaseName(release), namespace}
}

function releaseName({metadata, spec}: HelmRelease): string {
  const name = spec.releaseName || (spec.targetNamespace ? `${spec.targetNamespace}-${metadata.name}` : metadata.name)
  if (name.length <= LONGEST_RELEASE_NAME) return name
  return `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`
}
