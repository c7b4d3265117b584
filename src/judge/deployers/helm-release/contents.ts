import {createHash} from 'node:crypto'
import {sameVersion} from '../../../versions/version.js'
import {namespaceOf} from '../../context.js'
import {conditionOf, timeOf} from '../../objects.js'
import {kubeconfigOf, readInventory} from '../flux/common.js'
import type {Contents} from '../kind.js'
import {failedAction, hasAttempted} from './attempt.js'
import {deployedEntry, newestEntry, type HelmRelease} from './resource.js'

const LONGEST_RELEASE_NAME = 53

export function contentsOf(release: HelmRelease, version: string): Contents {
  const namespace = namespaceOf(release)
  const holds = whoseSpec(release, version)
  return {
    marks: {
      label: {key: 'helm.toolkit.fluxcd.io/name', value: release.metadata.name},
      owns: ({metadata}) => metadata.labels?.['helm.toolkit.fluxcd.io/namespace'] === namespace
    },
    inventory: readInventory(release.status?.inventory),
    release: {
      name: newestEntry(release)?.name ?? releaseName(release),
      namespace: release.spec.targetNamespace || namespace,
      version,
      startedAt: startOf(release, version, holds)
    },
    elsewhere: kubeconfigOf(release),
    holds
  }
}

function whoseSpec(release: HelmRelease, version: string): Contents['holds'] {
  const newest = newestEntry(release)
  const acting = conditionOf(release, 'Ready')?.status === 'Unknown' && hasAttempted(release, version)
  if (sameVersion(newest?.chartVersion ?? '', version)) {
    if (newest?.status === 'deployed') return 'wanted'
    // A rollback or a retry may already be at work on what the failed attempt left.
    return newest?.status === 'uninstalled' && !acting ? 'previous' : 'applying'
  }
  if (acting) return 'applying'
  return sameVersion(deployedEntry(release)?.chartVersion ?? '', version) && failedAction(release)
    ? 'overlaid'
    : 'previous'
}

/** When Helm began the attempt at this version. The history has it only afterwards. */
function startOf(release: HelmRelease, version: string, holds: Contents['holds']): number | undefined {
  const entry = release.status?.history?.find(({chartVersion = ''}) => sameVersion(chartVersion, version))
  const ready = conditionOf(release, 'Ready')
  return timeOf(holds === 'applying' && ready?.status === 'Unknown' ? ready.lastTransitionTime : entry?.lastDeployed)
}

function releaseName({metadata, spec}: HelmRelease): string {
  const name = spec.releaseName || (spec.targetNamespace ? `${spec.targetNamespace}-${metadata.name}` : metadata.name)
  if (name.length <= LONGEST_RELEASE_NAME) return name
  return `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`
}
