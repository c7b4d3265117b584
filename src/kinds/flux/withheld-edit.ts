// Flux never acts on what is edited in a suspended object, and sets no condition to say so.
import {
  CLOCK_SLACK_MS,
  conditionOf,
  flagKey,
  idOf,
  revisionWanted,
  Unavailable,
  unlessForbidden
} from '../../judge/api/index.js'
import type {Context, Status, View, Wanted} from '../../judge/api/index.js'
import type {KubeObject} from '../../model/kubernetes.js'
import {commitIn} from '../common/git.js'
import {resolveReference, suspension, type FluxStatus} from './common.js'
import type {Edited} from './edited-at.js'
import {applierOf} from './kustomization/managed.js'
import {kustomizations} from './kustomization/resource.js'
import {readSource, storedAt} from './sources.js'
import {originOf} from './trace/lineage.js'
import type {Trace} from './trace/trace.js'

const EDITED = flagKey()

type Suspendable = KubeObject &
  Edited & {spec: {suspend?: boolean}; status?: FluxStatus & {lastAttemptedGeneration?: number}}

interface Situation {
  wanted: Wanted
  trace: Trace | undefined
  sources: readonly Suspendable[]
  /** When the deployer was last given something else that it has not read, if it was. */
  changedAt: number | undefined
}

/** Set if the deployer or a source of it is suspended with an edit of the awaited release's. Throws Unavailable. */
export function withheldEdit(deployer: Suspendable, situation: Situation, context: Context): Status | undefined {
  const {trace, sources, changedAt} = situation
  const isOfRelease = (at: number | undefined): boolean =>
    at !== undefined && at >= editsCountFrom(deployer, situation, context) - CLOCK_SLACK_MS
  const isWithheld = (object: Suspendable): boolean => {
    if (!object.spec.suspend) return false
    const isEdited = isOfRelease(unseenEditAt(object)) || (object === deployer && isOfRelease(changedAt))
    // While the commit is on its way, an earlier one's edit may still be taken for ours.
    return context.memory.seen(EDITED, idOf(object), isEdited && !trace?.lacking) || isEdited
  }
  const stopped = [deployer, ...sources].find(isWithheld)
  return stopped && {...suspension(deployer, stopped === deployer ? undefined : stopped), asksForChange: true}
}

function editsCountFrom(deployer: Suspendable, {wanted, trace}: Situation, context: Context): number {
  const revision = revisionWanted(wanted)
  const known = [
    trace && !trace.lacking && !trace.later ? trace.fetchedAt : undefined,
    wanted.type === 'spec' ? wanted.applied?.since : undefined,
    revision && fetchedForApplier(deployer, revision.commit, context.view)
  ].filter(at => at !== undefined)
  if (known.length > 0) return Math.min(...known)
  // Where nothing tells when the commit came, an edit that is younger than one wait is taken for the commit's.
  return revision ? context.view.now - context.policy.timeoutMs : -Infinity
}

/** The Kustomization that makes the edit may have a source of its own, which got the commit first. */
function fetchedForApplier(deployer: Suspendable, commit: string, view: View): number | undefined {
  const ref = applierOf(deployer)
  const source = unlessForbidden(() => {
    const applier = ref && view.get(kustomizations, ref.namespace, ref.name)
    return applier?.spec.sourceRef && readSource(resolveReference(applier.spec.sourceRef, applier), view)
  })
  if (!source || source instanceof Unavailable) return undefined
  return commitIn(originOf(source)) === commit ? storedAt(source) : undefined
}

/** A suspended object's own `observedGeneration` moves on although nothing is done. */
function unseenEditAt(object: Suspendable): number | undefined {
  const {generation = 0} = object.metadata
  const actedOn = object.status?.lastAttemptedGeneration ?? conditionOf(object, 'Ready')?.observedGeneration
  // Suspending it took one generation.
  return generation > (actedOn ?? generation) + 1 ? (object.editedAt ?? Infinity) : undefined
}
