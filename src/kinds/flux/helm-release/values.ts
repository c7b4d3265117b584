// A commit that changes only what is behind `valuesFrom` leaves the release Ready until its next interval.
import {
  attempt,
  conditionOf,
  deploying,
  idOf,
  howToGrant,
  namespaceOf,
  refOf,
  timeOf,
  timerKey,
  Unavailable,
  unlessForbidden,
  valueKey
} from '../../../judge/api/index.js'
import type {Context, Status} from '../../../judge/api/index.js'
import {parseGoDuration} from '../../../model/duration.js'
import {describe} from '../../../model/words.js'
import {requestOnceIdle} from '../common.js'
import {changedAt, EVENT_LAG_MS} from '../kustomization/changes.js'
import {applierOf} from '../kustomization/managed.js'
import {kustomizations} from '../kustomization/resource.js'
import {helmReleases, type HelmRelease} from './resource.js'
import {isBusy, isReady, stallOf} from './status.js'

const APPLIER_NAMESPACE = 'kustomize.toolkit.fluxcd.io/namespace'
// A release that the same run has edited starts long before the event if the Kustomization is large.
const LONGEST_APPLY_MS = 60_000
// Flux spreads its intervals by 5%, and a run takes a moment to show.
const JITTER = 1.05
const START_MS = 30_000

interface ValuesChange {
  name: string
  at: number
  /** Whether that run or a later one changed the release too, if only in a label. */
  withRelease: boolean
}

const CHANGES = valueKey<ReadonlyMap<string, ValuesChange>>()
const APPLIED_AT = valueKey<number>()
const NO_RUN = timerKey()

/** For a release that is not at work: set while Flux may not have read its changed values. Throws Unavailable. */
export function awaitValues(release: HelmRelease, context: Context): Status | undefined {
  const change = release.spec.suspend ? undefined : unreadChange(release, context)
  if (!change) return undefined

  const {interval = ''} = release.spec
  // A run that finds nothing to do leaves no trace, so only time shows that there has been one.
  const since = Math.max(change.at, settledAt(release))
  const intervalMs = (parseGoDuration(interval) ?? 0) * JITTER + START_MS
  if (context.memory.heldFor(NO_RUN, idOf(release, since), intervalMs, since)) return undefined

  if (!isBusy(release)) requestOnceIdle(helmReleases, release, context, change.name)
  const outlook = stallOf(release) ? 'Flux has stopped trying' : `Flux looks every ${interval}`
  const nextStep = `Set \`reconcile: true\`, or label ${change.name} with \`reconcile.fluxcd.io/watch: Enabled\` (Flux 2.7 or later).`
  return deploying(`has not read the changed ${change.name} yet (${outlook})`, nextStep)
}

/** The latest change behind `valuesFrom` that the release has not read. Throws Unavailable. */
export function unreadChange(release: HelmRelease, context: Context): ValuesChange | undefined {
  const {view, memory, remarks, selection} = context
  const applier = release.metadata.labels?.[APPLIER_NAMESPACE]
  const refs = (release.spec.valuesFrom ?? []).map(({kind, name}) => ({kind, name, namespace: namespaceOf(release)}))
  if (!applier || refs.length === 0) return undefined
  const shown = unlessForbidden(() => {
    const editedAt = changedAt(refOf(release), applier, view)
    return refs
      .map(ref => ({name: describe(ref), at: changedAt(ref, applier, view)}))
      .filter(({at}) => at > 0)
      .map(change => ({...change, withRelease: editedAt >= change.at}))
  })
  if (shown instanceof Unavailable) {
    // A Kustomization outside `namespaces` is not waited for, and neither is what it changes.
    if (selection.namespaces.length > 0 && !selection.namespaces.includes(applier)) return undefined
    remarks.unverified(
      `${shown.message}, so a change behind \`valuesFrom\` may not have been applied`,
      howToGrant(shown)
    )
    return undefined
  }
  // A frequent event is overwritten by the next.
  const changes = new Map(memory.get(CHANGES, idOf(release)))
  const repeatsFrom = shown.length > 0 ? appliedAt(release, applier, context) + EVENT_LAG_MS : Infinity
  for (const change of shown) {
    const known = changes.get(change.name)
    if (!known || (change.at >= known.at && change.at <= repeatsFrom)) changes.set(change.name, change)
  }
  memory.set(CHANGES, idOf(release), changes)
  return [...changes.values()].sort((a, b) => b.at - a.at).find(change => !hasRead(release, change))
}

/**
 * When the Kustomization was first seen to have applied its present revision. Some objects count as changed at every
 * run, and a repeat from after this is no commit's doing.
 */
function appliedAt(release: HelmRelease, namespace: string, {view, memory}: Context): number {
  const name = applierOf(release)?.name
  const applier = name ? attempt(() => view.get(kustomizations, namespace, name)) : undefined
  const {lastAppliedRevision, lastAttemptedRevision} =
    (applier instanceof Unavailable ? undefined : applier?.status) ?? {}
  if (!lastAppliedRevision || lastAppliedRevision !== lastAttemptedRevision) return Infinity
  const id = idOf(release, lastAppliedRevision)
  const at = memory.get(APPLIED_AT, id) ?? view.now
  memory.set(APPLIED_AT, id, at)
  return at
}

function hasRead(release: HelmRelease, {at, withRelease}: ValuesChange): boolean {
  const {history = [], lastHandledReconcileAt} = release.status ?? {}
  // Flux calls a request handled even when the release is suspended.
  if (!isBusy(release) && !release.spec.suspend && (timeOf(lastHandledReconcileAt) ?? 0) >= at) return true
  // A rollback comes after the attempt, and an attempt that fails early stores no release.
  const [newest, before] = history
  const last = isReady(release) ? newest : [newest, before].find(entry => entry?.status === 'failed')
  const startedAt = last ? (timeOf(last.lastDeployed) ?? 0) : settledAt(release)
  // A new spec starts a run, which a new label does not. Values are applied first, so that run has them.
  if (withRelease) return Math.max(startedAt, idleRunAt(release)) >= at - LONGEST_APPLY_MS
  const wasForValues = last === newest && before !== undefined && before.chartVersion === newest?.chartVersion
  return startedAt >= at - (wasForValues ? EVENT_LAG_MS : 0)
}

/** When a run found that a new spec needs no upgrade; 0 if the last spec did. */
function idleRunAt(release: HelmRelease): number {
  const [ready, released] = ['Ready', 'Released'].map(type => conditionOf(release, type)?.observedGeneration)
  return (ready ?? 0) > (released ?? Infinity) ? settledAt(release) : 0
}

function settledAt(release: HelmRelease): number {
  return timeOf(conditionOf(release, 'Ready')?.lastTransitionTime) ?? 0
}
