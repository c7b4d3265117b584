import {chartsAmong, revisionAmong, type ChartTarget, type RevisionTarget, type Target} from '../../model/goal.js'
import {keyOf, type KubeObject} from '../../model/kubernetes.js'
import {compareText} from '../../model/text.js'
import {attempt, lastSegment, Malformed, mapTogether, searchScopes, Unavailable} from '../api/index.js'
import type {Context, DeployerKind, Subject} from '../api/index.js'

type Deployable = ChartTarget | RevisionTarget

/** A deployer of a target. */
export interface Match extends Subject<DeployerKind> {
  target: Deployable
}

/** The deployers of the targets, in a stable order, and the searches that have no answer yet. */
export function matchTargets(
  targets: readonly Target[],
  context: Context
): {matches: Match[]; unsearched: Unavailable[]} {
  const unsearched: Unavailable[] = []
  const matches = context.kinds.deployers.flatMap(kind =>
    searchScopes(context.selection)
      .flatMap(namespace => {
        const found = attempt(() => search(kind, namespace, targets, context))
        if (!(found instanceof Unavailable)) return found
        if (found.why === 'forbidden') context.remarks.couldNotSearch(found, kind.system)
        else unsearched.push(found)
        return []
      })
      .sort((a, b) => compareText(keyOf(a.object), keyOf(b.object)))
  )
  return {matches, unsearched}
}

function search(kind: DeployerKind, namespace: string | undefined, all: readonly Target[], context: Context): Match[] {
  const {view} = context
  const [charts, revision] = [chartsAmong(all), revisionAmong(all)]
  const deploysCharts = charts.length > 0 ? kind.matchCharts?.(charts, context, namespace) : undefined
  const deploysRevision = revision && kind.matchRevision?.(revision, context)
  const targets = [...(deploysCharts ? charts : []), ...(deploysRevision ? [revision] : [])]
  if (targets.length === 0) return []

  const candidates = new Set<KubeObject>()
  const targetsOf = (object: KubeObject): Deployable[] => {
    const deployed = deploysCharts?.(object) ?? []
    if (deployed === 'undecided') candidates.add(object)
    const found = [
      ...(deployed === 'undecided' ? [] : deployed),
      ...(revision && deploysRevision?.(object) ? [revision] : [])
    ]
    // The fields that were left out may have shown what it deploys.
    if (found.length === 0 && object.malformed) throw new Malformed(object)
    return found
  }
  const query = {resource: kind.resource, namespace}
  const matches = mapTogether(view.search(query), object => {
    const found = attempt(() => targetsOf(object), object)
    if (found instanceof Unavailable && !(found instanceof Malformed)) throw found
    const deployed = found instanceof Malformed ? mentioned(targets, found, context) : found
    if (deployed.length > 0) candidates.add(object)
    return deployed.map(target => ({kind, object, target}))
  })
  // Only now does a verdict rest on them, and are they read again to confirm it.
  view.search(query, object => candidates.has(object))
  return matches.flat()
}

/** An object that is not understood may deploy whatever it names. It has no part in a wait for anything else. */
function mentioned(targets: Deployable[], {object, message}: Malformed, {remarks}: Context): Deployable[] {
  const {metadata, malformed, ...fields} = object
  // Many a namespace is named after a chart, and Flux's messages quote it.
  const isBesideThePoint = (key: string): boolean => /namespace|^(?:conditions|inventory)$/i.test(key)
  const json = JSON.stringify([metadata.name, fields, malformed?.unread], (key, value: unknown) =>
    isBesideThePoint(key) ? undefined : value
  )
  const values = json.replace(/"[^"]*":/g, '').toLowerCase()
  const words = new Set(values.split(/[^\w.-]+/).map(word => word.replace(/\.git$/, '')))
  const wordOf = (target: Deployable): string =>
    target.type === 'chart' ? target.name : lastSegment(target.repository)
  const named = targets.filter(target => words.has(wordOf(target).toLowerCase()))
  if (named.length === 0) remarks.warn(`${message}; it names nothing that is awaited, and is left out`)
  return named
}
