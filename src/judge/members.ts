import {keyOf, type KubeObject} from '../model/kubernetes.js'
import type {ObjectRef} from '../model/request.js'
import {compareText} from '../model/text.js'
import {describe} from '../model/words.js'
import {namespaceOf, searchScopes, type Context} from './context.js'
import {helmMarks} from './deployers/helm-marks.js'
import {isOfKind, type Contents} from './deployers/kind.js'
import {ALL_KINDS, isDeployer, isTransient, type Kind, type Member} from './kinds.js'
import {refOf, timeOf} from './objects.js'
import {unverified} from './remarks.js'
import {attempt, mapTogether, Unavailable, unlessForbidden, type Index} from './view.js'
import {WORKLOAD_KINDS} from './workloads/table.js'

interface Members {
  present: Member[]
  /** In the inventory, but not on the cluster. */
  missing: ObjectRef[]
}

/** The kinds that can stand in for another, each with its objects filed under their targets. */
const DRIVERS = WORKLOAD_KINDS.filter(kind => kind.replaces !== undefined).map(kind => {
  const index: Index = {
    keysOf(object) {
      const target = kind.replaces?.(object)
      return target ? [describe({...target, namespace: namespaceOf(object)})] : []
    }
  }
  return {kind, index}
})

/** The workloads and nested deployers among a deployer's contents, in a stable order. Throws Unavailable. */
export function findMembers(contents: Contents, context: Context): Members {
  // Most workloads are in the release's namespace, so what may drive them is asked for in the same round trip.
  const namespace = contents.release?.namespace
  for (const {kind, index} of namespace ? DRIVERS : []) {
    attempt(() => context.view.list({resource: kind.resource, namespace, filed: {index, key: ''}}))
  }
  const labelled = findOfKinds(ALL_KINDS, contents, context)
  const {present, missing} = labelled.present.length > 0 ? labelled : (findUnlabelled(contents, context) ?? labelled)
  return {present: withReplacements(present, context), missing}
}

function findOfKinds(kinds: readonly Kind[], contents: Contents, context: Context): Members {
  const byKind = mapTogether(kinds, kind => findOfKind(kind, contents, context))
  return {present: byKind.flatMap(({present}) => present), missing: byKind.flatMap(({missing}) => missing)}
}

/** "No workloads" is green at once, so without an inventory to vouch for it, it is worth a search of all workloads. */
function findUnlabelled(contents: Contents, context: Context): Members | undefined {
  const {marks, release, inventory, holds} = contents
  if (!marks || !release || inventory.length > 0 || holds === 'previous' || holds === 'applying') return undefined
  return findOfKinds(WORKLOAD_KINDS, {...contents, marks: helmMarks(release)}, context)
}

function orUnverified<T>({remarks}: Context, read: () => readonly T[]): readonly T[] {
  const result = unlessForbidden(read)
  if (!(result instanceof Unavailable)) return result
  remarks.doubt(unverified(result.message))
  return []
}

function findOfKind(kind: Kind, contents: Contents, context: Context): Members {
  const found = new Map(findMarked(kind, contents, context).map(object => [keyOf(object), object]))
  const missing: ObjectRef[] = []
  const unmarked = contents.inventory.filter(
    entry => isOfKind(entry, kind.resource) && !found.has(keyOf({metadata: entry}))
  )
  mapTogether(unmarked, ({namespace, name}) => {
    const object = context.view.get<KubeObject>(kind.resource, namespace, name)
    if (object) found.set(keyOf(object), object)
    else if (!isTransient(kind)) missing.push({kind: kind.resource.kind, namespace, name})
  })
  const objects = [...found].sort(([a], [b]) => compareText(a, b)).map(([, object]) => object)
  return {
    present: objects.filter(object => isDeployer(kind) || !kind.ignores?.(object)).map(object => ({kind, object})),
    missing
  }
}

function findMarked(kind: Kind, contents: Contents, context: Context): KubeObject[] {
  const {view, goal} = context
  const {marks, release, inventory} = contents
  if (!marks || (isDeployer(kind) && !kind.nestsInCharts)) return []
  const listed = inventory.filter(entry => isOfKind(entry, kind.resource))
  const pointedTo = [...listed, ...(release ? [release] : [])].map(({namespace}) => namespace)
  // `namespaces` speaks of the installation; a workload cluster is read with credentials of its own.
  const scopes = view.via.length > 0 ? [undefined] : searchScopes(goal, pointedTo)
  const mustRead = listed.length > 0 || (!isDeployer(kind) && kind.essential)
  const belongs = (object: KubeObject): boolean => marks.owns(object) && !isForeignHook(object, release?.startedAt)
  return mapTogether(scopes, namespace => {
    const query = {resource: kind.resource, namespace, label: marks.label, filed: marks.filed}
    const read = (): readonly KubeObject[] => view.list<KubeObject>(query, belongs)
    return mustRead ? read() : orUnverified(context, read)
  }).flat()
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
  const driversOf = (member: Member): Member[] =>
    mapTogether(isDeployer(member.kind) ? [] : DRIVERS, ({kind, index}) => {
      const query = {resource: kind.resource, namespace: namespaceOf(member.object), filed: {index, key: name(member)}}
      return orUnverified(context, () => context.view.list(query)).map(object => ({kind, object}))
    }).flat()

  const judged = mapTogether(members, member => {
    const drivers = driversOf(member)
    return drivers.length > 0 ? drivers : [member]
  }).flat()
  return [...new Map(judged.map(member => [name(member), member])).values()]
}
