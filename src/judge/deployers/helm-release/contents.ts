import {createHash} from 'node:crypto'
import {keyOf} from '../../../model/kubernetes.js'
import {sameVersion} from '../../../versions/version.js'
import {namespaceOf} from '../../context.js'
import {conditionOf, timeOf} from '../../objects.js'
import type {Index} from '../../view.js'
import {kubeconfigOf, readInventory} from '../flux/common.js'
import type {Contents} from '../kind.js'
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
import type {Target} from './target.js'

const LONGEST_RELEASE_NAME = 53

const byRelease: Index = {
  keysOf: ({metadata: {labels = {}}}) => [
    `${labels['helm.toolkit.fluxcd.io/namespace'] ?? ''}/${labels['helm.toolkit.fluxcd.io/name'] ?? ''}`
  ]
}

export function contentsOf(release: HelmRelease, target: Target): Contents {
  const {version} = target
  const namespace = namespaceOf(release)
  const holds = whoseSpec(release, target)
  return {
    marks: {
      label: {key: 'helm.toolkit.fluxcd.io/name', value: release.metadata.name},
      owns: ({metadata}) => metadata.labels?.['helm.toolkit.fluxcd.io/namespace'] === namespace,
      filed: {index: byRelease, key: keyOf(release)}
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

function whoseSpec(release: HelmRelease, {version, runs, standsIn, superseded}: Target): Contents['holds'] {
  if (superseded) return 'previous'
  if (runs) return strayFailure(release) && isOverlaid(release) ? 'overlaid' : 'wanted'
  // What goes wrong on the way to a newer version is not the wanted one's failure.
  if (standsIn || !sameVersion(attemptedVersion(release), version)) return 'previous'
  // A rollback or a retry may already be at work on what a failed attempt left.
  const {chartVersion = '', status} = newestEntry(release) ?? {}
  const isLeftOver = sameVersion(chartVersion, version) && status !== 'uninstalled'
  return isReleasing(release) || hasJustReleased(release) || isLeftOver ? 'applying' : 'previous'
}

/** When Helm began the attempt at this version. The history has it only afterwards. */
function startOf(release: HelmRelease, version: string, holds: Contents['holds']): number | undefined {
  const entry = release.status?.history?.find(({chartVersion = ''}) => sameVersion(chartVersion, version))
  if (holds !== 'applying') return timeOf(entry?.lastDeployed)
  if (isReleasing(release)) return timeOf(conditionOf(release, 'Ready')?.lastTransitionTime)
  return timeOf(entry?.lastDeployed ?? actionOfThisRun(release)?.lastTransitionTime)
}

function releaseName({metadata, spec}: HelmRelease): string {
  const name = spec.releaseName || (spec.targetNamespace ? `${spec.targetNamespace}-${metadata.name}` : metadata.name)
  if (name.length <= LONGEST_RELEASE_NAME) return name
  return `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`
}
