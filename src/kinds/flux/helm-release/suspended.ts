// Whether a release that is suspended, or whose source is, has been asked for something that it has yet to do.
import {idOf, revisionWanted, valueKey, type Context, type Status, type Wanted} from '../../../judge/api/index.js'
import type {Trace} from '../trace/trace.js'
import {withheldEdit} from '../withheld-edit.js'
import type {ChartSource} from './chart-source.js'
import type {HelmRelease} from './resource.js'
import {unreadChange} from './values.js'

const VALUES = valueKey<{generation: number | undefined; digest: string | undefined}>()

interface Situation {
  wanted: Wanted
  source: ChartSource
  trace: Trace | undefined
  status: Status
}

/** The status of a release that asks for a change but may not make it; undefined for any other. Throws Unavailable. */
export function withheldChange(release: HelmRelease, situation: Situation, context: Context): Status | undefined {
  const {wanted, source, trace, status} = situation
  // A pin elsewhere does not follow, so this one is to the wanted version.
  if (wanted.type === 'chart')
    return status.state === 'suspended' && source.selector.type === 'pin' ? {...status, asksForChange: true} : undefined
  if (status.state === 'not_following') return undefined

  noteValues(release, context)
  const changedAt = release.spec.suspend ? valuesChangedAt(release, wanted, context) : undefined
  return withheldEdit(release, {wanted, trace, sources: source.chain, changedAt}, context)
}

/** One edit may both suspend a release and change its values, which only the spec from before can tell. */
export function noteValues(release: HelmRelease, {memory}: Context): void {
  const {metadata, spec, valuesDigest} = release
  if (!spec.suspend) memory.set(VALUES, idOf(release), {generation: metadata.generation, digest: valuesDigest})
}

function valuesChangedAt(release: HelmRelease, wanted: Wanted, context: Context): number | undefined {
  const before = context.memory.get(VALUES, idOf(release))
  const isRewritten =
    before !== undefined &&
    before.digest !== release.valuesDigest &&
    (release.status?.lastAttemptedGeneration ?? 0) <= (before.generation ?? 0)
  if (isRewritten) return release.editedAt ?? Infinity
  return revisionWanted(wanted) && unreadChange(release, context)?.at
}
