// A commit that changes only what is behind `valuesFrom` leaves the release Ready until its next interval.
import {
  conditionOf,
  deploying,
  idOf,
  nameOf,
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
import {changedAt} from '../kustomization/changes.js'
import {helmReleases, type HelmRelease} from './resource.js'
import {isBusy, isReady, stallOf} from './status.js'

const APPLIER_NAMESPACE = 'kustomize.toolkit.fluxcd.io/namespace'
// The event is written once everything is applied, and a release that watches its values starts before that.
const EVENT_LAG_MS = 10_000
// Flux spreads its intervals by 5%, and a run takes a moment to show.
const JITTER = 1.05
const START_MS = 30_000

interface ValuesChange {
  name: string
  at: number
}

const LATEST_CHANGE = valueKey<ValuesChange>()
const NO_RUN = timerKey()
const UNREAD = timerKey()

/** For a release that is not at work: set while Flux may not have read its changed values. Throws Unavailable. */
export function awaitValues(release: HelmRelease, context: Context): Status | undefined {
  const {memory, policy, remarks} = context
  const change = release.spec.suspend ? undefined : latestChange(release, context)
  if (!change || hasRead(release, change)) return undefined

  const {interval = ''} = release.spec
  // A run that finds nothing to do leaves no trace, so only time shows that there has been one.
  const since = Math.max(change.at, settledAt(release))
  const intervalMs = (parseGoDuration(interval) ?? 0) * JITTER + START_MS
  if (memory.heldFor(NO_RUN, idOf(release, since), intervalMs, since)) return undefined

  const outlook = stallOf(release) ? 'Flux has stopped trying' : `Flux looks every ${interval}`
  const nextStep = 'Set `reconcile: true` to have Flux read it now.'
  if (memory.heldFor(UNREAD, idOf(release), policy.timeoutMs / 2)) {
    const name = nameOf(release)
    remarks.unverified(`${name} may not have read the changed ${change.name} yet (${outlook})`, nextStep)
    return undefined
  }
  if (!isBusy(release)) requestOnceIdle(helmReleases, release, context)
  return deploying(`has not read the changed ${change.name} yet (${outlook})`, nextStep)
}

function latestChange(release: HelmRelease, {view, memory, remarks}: Context): ValuesChange | undefined {
  const applier = release.metadata.labels?.[APPLIER_NAMESPACE]
  const refs = (release.spec.valuesFrom ?? []).map(({kind, name}) => ({kind, name, namespace: namespaceOf(release)}))
  if (!applier || refs.length === 0) return undefined
  // A run that changes the release too has applied its values first, and the new spec brings them in.
  const changes = unlessForbidden(() => {
    const editedAt = changedAt(refOf(release), applier, view)
    return refs.map(ref => ({name: describe(ref), at: changedAt(ref, applier, view)})).filter(({at}) => at > editedAt)
  })
  if (changes instanceof Unavailable) {
    remarks.warn(`${changes.message}, so a change behind \`valuesFrom\` is not waited for`)
    return undefined
  }
  // A frequent event is overwritten by the next.
  const known = memory.get(LATEST_CHANGE, idOf(release))
  const [latest] = [...changes, ...(known ? [known] : [])].sort((a, b) => b.at - a.at)
  memory.set(LATEST_CHANGE, idOf(release), latest)
  return latest
}

function hasRead(release: HelmRelease, {at}: ValuesChange): boolean {
  const {history = [], lastHandledReconcileAt} = release.status ?? {}
  if (!isBusy(release) && (timeOf(lastHandledReconcileAt) ?? 0) >= at) return true
  // A rollback comes after the attempt, and an attempt that fails early stores no release.
  const [newest, before] = history
  const attempt = isReady(release) ? newest : [newest, before].find(entry => entry?.status === 'failed')
  const startedAt = attempt ? (timeOf(attempt.lastDeployed) ?? 0) : settledAt(release)
  const wasForValues = attempt === newest && before !== undefined && before.chartVersion === newest?.chartVersion
  return startedAt >= at - (wasForValues ? EVENT_LAG_MS : 0)
}

function settledAt(release: HelmRelease): number {
  return timeOf(conditionOf(release, 'Ready')?.lastTransitionTime) ?? 0
}
