// What a build reads besides its source's revision. Flux starts no run when that changes, unless it is told to watch.
import {conditionOf, crossCheck, deploying, howToGrant, idOf, mapTogether} from '../../../judge/api/index.js'
import {
  namespaceOf,
  refKey,
  refOf,
  timeOf,
  together,
  Unavailable,
  unlessForbidden,
  valueKey
} from '../../../judge/api/index.js'
import type {Context, KubeEvent, Status} from '../../../judge/api/index.js'
import {parseGoDuration} from '../../../model/duration.js'
import type {ObjectName} from '../../../model/kubernetes.js'
import {describe} from '../../../model/words.js'
import {requestOnceIdle, resolveReference} from '../common.js'
import {changesOf, goodRunBeganAt, momentOf, SECOND_MS} from './changes.js'
import {applierOf} from './managed.js'
import {kustomizations, type Kustomization, type Runs} from './resource.js'

/** Something that only a run which began after `at` has read. */
export interface Change {
  name: string
  at: number
}

// The event is written once everything is applied, and a Kustomization that watches its inputs starts before that.
const EVENT_LAG_MS = 10_000

const CHANGES = valueKey<ReadonlyMap<string, Change>>()
const RUN_BEGAN = valueKey<number>()
const GOOD_RUN_BEGAN = valueKey<number>()

/** The latest change to `substituteFrom`, or to a source under an old revision, that is not applied. Throws Unavailable. */
export function unreadChange(
  object: Kustomization,
  ofSource: Change | undefined,
  context: Context
): Change | undefined {
  if (!ofSource && !object.spec.postBuild?.substituteFrom?.length) return undefined
  const seenAt = watchRuns(object, context)
  const told = crossCheck(context, () =>
    together(
      () => changedVariables(object, context),
      () => goodRunBeganAt(refOf(object), context.view)
    )
  )
  if (told instanceof Unavailable && told.why !== 'forbidden') throw told
  if (told instanceof Unavailable && object.spec.postBuild?.substituteFrom?.length) {
    const message = `${told.message}, so a change behind \`substituteFrom\` may not have been applied`
    context.remarks.unverified(message, howToGrant(told))
  }
  const [shown = [], toldAt = 0] = told instanceof Unavailable ? [] : (told ?? [])
  const readUpTo = Math.max(seenAt, toldAt, recordedStart(object))
  const variables = withEarlier(object, shown, context).filter(({at}) => !hasRebuiltAround(object, at))
  return [...variables, ...(ofSource ? [ofSource] : [])].sort((a, b) => b.at - a.at).find(({at}) => at > readUpTo)
}

export function awaitRun(object: Kustomization, {name}: Change, context: Context): Status {
  const {interval} = object.spec
  if (conditionOf(object, 'Ready')?.status !== 'Unknown') requestOnceIdle(kustomizations, object, context, name)
  return deploying(
    `has not applied the changed ${name} yet${interval ? ` (Flux looks every ${interval})` : ''}`,
    'Set `reconcile: true` to have Flux read it now.'
  )
}

function changedVariables(object: Kustomization, context: Context): Change[] {
  const {view} = context
  const changesIn = (scope: string): Change[] =>
    mapTogether(object.spec.postBuild?.substituteFrom ?? [], ({kind, name, optional}) => {
      const ref = {kind, name, namespace: namespaceOf(object)}
      // No build succeeds without what it requires, and Flux applies ConfigMaps and Secrets before Kustomizations.
      const mayBeUnread = (event: KubeEvent): boolean =>
        !tellsCreation(event, refOf(object)) && (optional === true || !tellsCreation(event, ref))
      return mapTogether(changesOf(ref, scope, view).filter(mayBeUnread), event => {
        const found = unlessForbidden(() => view.get(kustomizations, scope, event.involvedObject?.name ?? ''))
        const writer = found instanceof Unavailable ? undefined : found
        const at = appliedAt(event, writer)
        return {name: describe(ref), at: writer && hasRunAfter(writer, object, at) ? 0 : at}
      })
    }).flat()
  return mapTogether(namespacesOfWriters(object, context), changesIn).flat()
}

/** An event is kept in the namespace of the Kustomization that made the change. */
function namespacesOfWriters(object: Kustomization, {selection: {namespaces}}: Context): string[] {
  const {dependsOn = [], sourceRef} = object.spec
  const near = [applierOf(object), resolveReference(sourceRef, object), ...dependsOn].flatMap(
    ref => ref?.namespace ?? []
  )
  const searched = near.filter(namespace => namespaces.length === 0 || namespaces.includes(namespace))
  return [...new Set([namespaceOf(object), ...searched])]
}

function tellsCreation({message = ''}: KubeEvent, {kind, namespace, name}: ObjectName): boolean {
  return message.split('\n').some(line => line.endsWith(`${kind}/${namespace}/${name} created`))
}

/** Some objects count as changed at every run, so the first run that built the writer's present manifests decides. */
function appliedAt(event: KubeEvent, writer: Kustomization | undefined): number {
  const {earliest, latest} = momentOf(event)
  const [present, before] = writer?.status?.history ?? []
  const firstAt = timeOf(present?.firstReconciled) ?? Infinity
  const isOfPresent = endOf(present) + SECOND_MS > earliest && firstAt >= endOf(before)
  return isOfPresent ? Math.min(latest, firstAt + SECOND_MS) : latest
}

/** With one source, `dependsOn` holds a run back until the other has applied the same revision. */
function hasRunAfter(writer: Kustomization, reader: Kustomization, at: number): boolean {
  const sourceOf = (each: Kustomization): string => refKey(resolveReference(each.spec.sourceRef, each))
  const depends = reader.spec.dependsOn?.some(
    ({name, namespace = namespaceOf(reader)}) => name === writer.metadata.name && namespace === namespaceOf(writer)
  )
  const {status, lastTransitionTime} = conditionOf(reader, 'Ready') ?? {}
  const hasEndedSince = status === 'True' && (timeOf(lastTransitionTime) ?? 0) + SECOND_MS >= at
  return depends === true && hasEndedSince && sourceOf(writer) === sourceOf(reader)
}

/** A frequent event is overwritten by the next. */
function withEarlier(object: Kustomization, shown: readonly Change[], {memory}: Context): Change[] {
  const changes = new Map(memory.get(CHANGES, idOf(object)))
  for (const {name} of shown) changes.delete(name)
  for (const change of shown) if (change.at > (changes.get(change.name)?.at ?? 0)) changes.set(change.name, change)
  memory.set(CHANGES, idOf(object), changes)
  return [...changes.values()]
}

/** When the last good run began that was watched from its start; 0 for none. */
function watchRuns(object: Kustomization, {memory}: Context): number {
  const {status, lastTransitionTime} = conditionOf(object, 'Ready') ?? {}
  const id = idOf(object)
  const beganAt = memory.get(RUN_BEGAN, id)
  if (status === 'True' && beganAt !== undefined && (timeOf(lastTransitionTime) ?? 0) >= beganAt) {
    memory.set(GOOD_RUN_BEGAN, id, beganAt)
  }
  if (status === 'Unknown') memory.set(RUN_BEGAN, id, timeOf(lastTransitionTime))
  return memory.get(GOOD_RUN_BEGAN, id) ?? 0
}

/** When its last good run began at the earliest, as its status tells. */
function recordedStart(object: Kustomization): number {
  const {history = [], lastHandledReconcileAt} = object.status ?? {}
  const starts = history
    .filter(isGood)
    .map(runs => endOf(runs) - (parseGoDuration(runs.lastReconciledDuration ?? '') ?? Infinity))
  const ready = conditionOf(object, 'Ready')
  // Flux calls a request handled even when the Kustomization is suspended.
  if (ready?.status !== 'True' || object.spec.suspend) return Math.max(0, ...starts)
  const longestRunMs = parseGoDuration(object.spec.timeout ?? object.spec.interval ?? '') ?? Infinity
  const byReady = (timeOf(ready.lastTransitionTime) ?? 0) - longestRunMs
  return Math.max(0, ...starts, byReady, timeOf(lastHandledReconcileAt) ?? 0)
}

/** Other manifests from the same revision can only come of other variables. */
function hasRebuiltAround({status}: Kustomization, at: number): boolean {
  const [newest, before] = status?.history ?? []
  const isOfSameRevision = newest?.metadata?.revision === before?.metadata?.revision
  const isNew = (timeOf(newest?.firstReconciled) ?? 0) >= Math.max(at - EVENT_LAG_MS, endOf(before))
  return before !== undefined && [newest, before].every(isGood) && isOfSameRevision && isNew
}

function isGood(runs: Runs | undefined): boolean {
  return runs?.lastReconciledStatus === 'ReconciliationSucceeded'
}

function endOf(runs: Runs | undefined): number {
  return timeOf(runs?.lastReconciled) ?? 0
}
