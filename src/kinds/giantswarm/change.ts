// An App's status has no generation. All that shows new values under the same version is a later `lastDeployed`.

import {
  CLOCK_SLACK_MS,
  flagKey,
  idOf,
  timeOf,
  timerKey,
  valueKey,
  type Context,
  type Wanted
} from '../../judge/api/index.js'
import {digestOfJson} from '../../model/digest.js'
import {describe} from '../../model/words.js'
import {configsOf, releaseStatus, type App} from './resource.js'

// The operators act at once, or else when they look at everything again, after five minutes.
export const RESYNC_MS = 330_000
// However long its hooks take, chart-operator tells of an upgrade after two minutes, as its own chart sets it up.
const REPORT_MS = 130_000
// For a write that is most likely just a label: they take about a second to upgrade a release that has no hooks.
const REACTION_MS = 10_000

const SPEC = valueKey<SpecWrite>()
const UNANSWERED = flagKey()
const AWAITED = flagKey()
const UNAPPLIED = timerKey()

/** What has changed since Helm last ran for the App. */
export interface Change {
  /** `its spec`. */
  what: string
  /** Whether it is known to be part of what is awaited. Any other change only has a while to show. */
  isAwaited: boolean
  /** The operators have had their time. */
  isOverdue: boolean
}

interface SpecWrite {
  generation: number | undefined
  digest: string
  at: number
  /** Whether that write is taken to have changed the spec, and not just a label. */
  isCertain: boolean
}

/** The generation tells a new spec from a new label or annotation, if the App was seen before the write. */
export function noteSpec(object: App, {memory}: Context): SpecWrite {
  const {
    metadata: {generation},
    writes
  } = object
  const id = idOf(object)
  const known = memory.get(SPEC, id)
  // A watch may lag behind a fresh read.
  if (known && (known.generation ?? 0) >= (generation ?? 0)) return known
  const digest = digestOfJson(object.spec)
  // A new timeout or the like starts no upgrade, but may mend one that has failed.
  const write =
    known?.digest === digest && releaseStatus(object) === 'deployed'
      ? {...known, generation}
      : {generation, digest, at: writes?.spec ?? 0, isCertain: known !== undefined || !writes?.isRelabelled}
  memory.set(SPEC, id, write)
  return write
}

/** Undefined if nothing is left to wait for. Throws Unavailable. */
export function unappliedChange(object: App, wanted: Wanted, context: Context): Change | undefined {
  const {view, memory} = context
  const deployedAt = timeOf(object.status?.release?.lastDeployed)
  if (deployedAt === undefined) return undefined
  const applied = wanted.type === 'spec' ? wanted.applied : undefined
  const {configuration = 0, status = 0, isRelabelled} = object.writes ?? {}
  const spec = noteSpec(object, context)
  const writes = [
    {what: 'its spec', at: spec.at, isCertain: spec.isCertain, graceMs: spec.isCertain ? REPORT_MS : REACTION_MS},
    // A chart relabels the ConfigMaps beside the App too, and app-operator takes that for a change.
    {what: 'its configuration', at: configuration, isCertain: !isRelabelled, graceMs: REPORT_MS}
  ].filter(({at}) => {
    // A status that was written later answers the write, unless it was seen to come back unchanged.
    const isUnanswered = wanted.type === 'chart' ? at > status : at >= status
    return at > deployedAt + CLOCK_SLACK_MS && memory.seen(UNANSWERED, idOf(object, at, deployedAt), isUnanswered)
  })
  // app-operator's annotation comes a moment after the change, and never if it is down.
  const since = applied?.since ?? 0
  const changed = deployedAt < since - CLOCK_SLACK_MS && configsOf(object).find(config => applied?.hasChanged(config))
  if (changed) writes.unshift({what: describe(changed), at: since, isCertain: true, graceMs: REPORT_MS})

  const changes = writes.map(({what, at, isCertain, graceMs}): Change => {
    const id = idOf(object, what, at)
    const isInTime = at >= (applied?.since ?? view.now - RESYNC_MS) - CLOCK_SLACK_MS
    const isAwaited = memory.seen(AWAITED, id, wanted.type === 'spec' && isCertain && isInTime)
    const patienceMs = isAwaited ? RESYNC_MS : isInTime ? graceMs : REACTION_MS
    return {what, isAwaited, isOverdue: memory.heldFor(UNAPPLIED, id, patienceMs, at)}
  })
  return changes.find(({isAwaited}) => isAwaited) ?? changes.find(({isOverdue}) => !isOverdue)
}
