// A commit that changes only what is behind `valuesFrom` leaves the release Ready until its next interval.
import {parseGoDuration} from '../../../model/duration.js'
import {describe} from '../../../model/words.js'
import {namespaceOf, type Context} from '../../context.js'
import {conditionOf, refOf, timeOf} from '../../objects.js'
import {Unavailable, unlessForbidden} from '../../view.js'
import {requestOnceIdle} from '../flux/common.js'
import {deploying, type Standing} from '../kind.js'
import {changedAt} from '../kustomization/changes.js'
import {helmReleases, type HelmRelease} from './resource.js'
import {isBusy, isReady, newestEntry} from './status.js'

const APPLIER_NAMESPACE = 'kustomize.toolkit.fluxcd.io/namespace'
// The event is written once everything is applied, and a release that watches its values starts before that.
const EVENT_LAG_MS = 10_000
// Flux spreads its intervals by 5%, and a run takes a moment to show.
const JITTER = 1.05
const START_MS = 30_000

interface Change {
  name: string
  at: number
}

/** For a release at rest: set while Flux may not have read its changed values. Throws Unavailable. */
export function awaitValues(release: HelmRelease, context: Context): Standing | undefined {
  const {view, goal, remarks} = context
  const change = goal.revision && !release.spec.suspend ? latestChange(release, context) : undefined
  if (!change || lastRunAt(release) >= change.at - EVENT_LAG_MS) return undefined

  // A run that finds nothing to do leaves no trace, so only time shows that there has been one.
  const {interval = ''} = release.spec
  const fact = `${release.metadata.uid ?? ''} has not read the values of ${change.at}`
  if (view.heldFor(fact, (parseGoDuration(interval) ?? 0) * JITTER + START_MS, change.at)) return undefined
  const nextStep = 'Set `reconcile: true` to have Flux read it now.'
  if (view.heldFor(`${fact}, to our knowledge`, goal.timeoutMs / 2)) {
    const name = describe(refOf(helmReleases, release))
    remarks.doubt(`${name} may not have read the changed ${change.name} yet: Flux looks every ${interval}. ${nextStep}`)
    return undefined
  }
  if (!isBusy(release)) requestOnceIdle(helmReleases, release, context)
  return deploying(`has not read the changed ${change.name} yet (Flux looks every ${interval})`, nextStep)
}

function latestChange(release: HelmRelease, {view, remarks}: Context): Change | undefined {
  const applier = release.metadata.labels?.[APPLIER_NAMESPACE]
  if (!applier) return undefined
  const refs = (release.spec.valuesFrom ?? []).map(({kind, name}) => ({kind, name, namespace: namespaceOf(release)}))
  const changes = unlessForbidden(() => refs.map(ref => ({name: describe(ref), at: changedAt(ref, applier, view)})))
  if (!(changes instanceof Unavailable)) return changes.filter(({at}) => at > 0).sort((a, b) => b.at - a.at)[0]
  remarks.warn(`${changes.message}, so a change behind \`valuesFrom\` is not waited for`)
  return undefined
}

/** The latest time at which the status shows that the values were read. */
function lastRunAt(release: HelmRelease): number {
  const times = [
    newestEntry(release)?.lastDeployed,
    isBusy(release) ? undefined : release.status?.lastHandledReconcileAt,
    // An attempt that fails early stores no release.
    isReady(release) ? undefined : conditionOf(release, 'Ready')?.lastTransitionTime
  ]
  return Math.max(...times.map(time => timeOf(time) ?? 0))
}
