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
import type {ObjectName} from '../../../model/kubernetes.js'
import {describe} from '../../../model/words.js'
import {requestOnceIdle, resolveReference} from '../common.js'
import {changesOf, goodRunBeganAt, momentOf, SECOND_MS} from './changes.js'
import {endOf, hasRebuiltAround, recordedStart, watchRuns} from './good-runs.js'
import {applierOf} from './managed.js'
import {kustomizations, type Kustomization} from './resource.js'

/** Something that only a run which began after `at` has read. */
export interface Change {
  name: string
  at: number
}

const CHANGES = valueKey<ReadonlyMap<string, Change>>()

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
