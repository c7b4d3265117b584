// Whether a release that is suspended, or whose source is, has been asked for something that it has yet to do.
import {conditionOf, revisionWanted, type Context, type Status, type Wanted} from '../../../judge/api/index.js'
import type {KubeObject} from '../../../model/kubernetes.js'
import {suspension} from '../common.js'
import type {ChartSource} from './chart-source.js'
import type {HelmRelease} from './resource.js'
import {hasUnreadValues} from './values.js'

/** The status of a release that asks for a change but may not make it; undefined for any other. Throws Unavailable. */
export function withheldChange(
  release: HelmRelease,
  source: ChartSource,
  wanted: Wanted,
  status: Status,
  context: Context
): Status | undefined {
  const asking = (stopped: Status): Status => ({...stopped, asksForChange: true})
  // A pin elsewhere does not follow, so this one is to the wanted version.
  if (wanted.type === 'chart')
    return status.state === 'suspended' && source.selector.type === 'pin' ? asking(status) : undefined
  if (status.state === 'not_following') return undefined

  if (release.spec.suspend) {
    const attempted = release.status?.lastAttemptedGeneration ?? conditionOf(release, 'Ready')?.observedGeneration
    const hasChange =
      isEditedBesidesSuspension(release, attempted) ||
      (revisionWanted(wanted) !== undefined && hasUnreadValues(release, context))
    if (hasChange) return asking(suspension(release))
  }
  const stopped = source.chain.find(
    each => each.spec.suspend && isEditedBesidesSuspension(each, conditionOf(each, 'Ready')?.observedGeneration)
  )
  return stopped && asking(suspension(release, stopped))
}

/** Suspending is itself an edit, and a suspended object's `observedGeneration` moves on although nothing is done. */
function isEditedBesidesSuspension({metadata: {generation = 1}}: KubeObject, actedOn: number | undefined): boolean {
  return actedOn !== undefined && generation > actedOn + 1
}
