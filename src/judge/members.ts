import {keyOf, type KubeObject} from '../model/kubernetes.js'
import type {ObjectRef} from '../model/request.js'
import {describe} from '../model/words.js'
import {namespaceOf, searchScopes, type Context} from './context.js'
import type {Contents} from './deployers/kind.js'
import {ALL_KINDS, isDeployer, type Kind, type Member} from './kinds.js'
import {refOf, timeOf} from './objects.js'
import {unverified} from './remarks.js'
import {mapTogether, Unavailable, unlessForbidden} from './view.js'
import {WORKLOAD_KINDS} from './workloads/table.js'

export interface Members {
  present: Member[]
  /** In the inventory, but not on the cluster. */
  missing: ObjectRef[]
}

/** The workloads and nested deployers among a deployer's contents, in a stable order. Throws Unavailable. */
export function findMembers(contents: Contents, context: Context): Members {
  const byKind = mapTogether(ALL_KINDS, kind => {
    const mustRead = contents.inventory.some(entry => isOfKind(entry, kind)) || (!isDeployer(kind) && kind.essential)
    const read = (): Members => findOfKind(kind, contents, context)
    return mustRead ? read() : orUnverified(context, read, {present: [], missing: []})
  })
  return {
    present: withReplacements(
      byKind.flatMap(({present}) => present),
      context
    ),
    missing: byKind.flatMap(({missing}) => missing)
  }
}

function isOfKind(entry: {kind: string; group: string}, {resource}: Kind): boolean {
  return entry.kind === resource.kind && entry.group === resource.group
}

function orUnverified<T>({remarks}: Context, read: () => T, nothing: T): T {
  const result = unlessForbidden(read)
  if (!(result instanceof Unavailable)) return result
  remarks.doubt(unverified(result.message))
  return nothing
}

function findOfKind(kind: Kind, contents: Contents, context: Context): Members {
  const found = new Map(findMarked(kind, contents, context).map(object => [keyOf(object), object]))
  const missing: ObjectRef[] = []
  const unmarked = contents.inventory.filter(entry => isOfKind(entry, kind) && !found.has(keyOf({metadata: entry})))
  mapTogether(unmarked, ({namespace, name}) => {
    const object = context.view.get<KubeObject>(kind.resource, namespace, name)
    if (object) found.set(keyOf(object), object)
    else if (isDeployer(kind) || !kind.transient) missing.push({kind: kind.resource.kind, namespace, name})
  })
  const objects = [...found].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, object]) => object)
  return {
    present: objects.filter(object => isDeployer(kind) || !kind.ignores?.(object)).map(object => ({kind, object})),
    missing
  }
}

function findMarked(kind: Kind, contents: Contents, {view, goal}: Context): KubeObject[] {
  const {marks, release, inventory} = contents
  if (!marks || (isDeployer(kind) && !kind.nestsInCharts)) return []
  const pointedTo = [...inventory.filter(entry => isOfKind(entry, kind)), ...(release ? [release] : [])]
  // `namespaces` speaks of the installation; a workload cluster is read with credentials of its own.
  const scopes =
    view.via.length > 0
      ? [undefined]
      : searchScopes(
          goal,
          pointedTo.map(({namespace}) => namespace)
        )
  const belongs = (object: KubeObject): boolean => marks.owns(object) && !isForeignHook(object, release?.startedAt)
  return mapTogether(scopes, namespace =>
    view.list<KubeObject>({resource: kind.resource, namespace, label: marks.label}, belongs)
  ).flat()
}

/** Hooks outlive the release that ran them. Whether a test matters is for the deployer to say. */
function isForeignHook({metadata}: KubeObject, releasedAt: number | undefined): boolean {
  const hook = metadata.annotations?.['helm.sh/hook']
  if (hook === undefined) return false
  return !/install|upgrade/.test(hook) || (timeOf(metadata.creationTimestamp) ?? 0) < (releasedAt ?? Infinity)
}

/**
 * Puts a Rollout or Canary in the place of the workload that it drives, which looks finished whatever happens.
 * The driver need not be part of the release. Throws Unavailable.
 */
export function withReplacements(members: readonly Member[], context: Context): Member[] {
  const name = ({kind, object}: Member): string => describe(refOf(kind.resource, object))
  const byName = new Map(members.map(member => [name(member), member]))
  const namespaces = [...new Set(members.filter(({kind}) => !isDeployer(kind)).map(({object}) => namespaceOf(object)))]
  const replaced = new Set<string>()
  const drivers = WORKLOAD_KINDS.filter(kind => kind.replaces !== undefined)

  const added = mapTogether(drivers, kind =>
    mapTogether(namespaces, namespace => {
      const drivesMember = (object: KubeObject): boolean => {
        const target = kind.replaces?.(object)
        const targetName = target ? describe({...target, namespace}) : ''
        if (byName.has(targetName)) replaced.add(targetName)
        return byName.has(targetName)
      }
      const objects = orUnverified(
        context,
        () => context.view.list({resource: kind.resource, namespace}, drivesMember),
        []
      )
      return objects.map(object => ({kind, object}))
    })
  ).flat(2)

  for (const member of added) byName.set(name(member), member)
  return [...byName].filter(([key]) => !replaced.has(key)).map(([, member]) => member)
}
