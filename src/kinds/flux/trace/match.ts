import {mapTogether, readingOnce, refKey, searchScopes} from '../../../judge/api/index.js'
import {Unavailable, unlessForbidden, type DeployerKind} from '../../../judge/api/index.js'
import {keyOf, type KubeObject, type ObjectRef, type Resource} from '../../../model/kubernetes.js'
import {resolveReference, type FluxReference} from '../common.js'
import {externalArtifacts, gitRepositories, helmCharts, ociRepositories} from '../sources.js'
import {sourceToMatch, type Source} from '../sources.js'
import {gitSourceOfChart, isPushedFromOurs, lineageOf, type Walk} from './lineage.js'

/** Matches the objects whose source is tied to the revision's repository. */
export function matchReaders<T extends KubeObject>(
  sourceOf: (object: T) => FluxReference | undefined
): DeployerKind<T>['matchRevision'] {
  return (revision, context) => {
    const walk = {revision, context}
    const candidateAt = candidateFinder(walk)
    const once = readingOnce<boolean>()
    return object => {
      const reference = sourceOf(object)
      if (!reference) return false
      const ref = resolveReference(reference, object)
      return once(refKey(ref), () => lineageOf(candidateAt(ref), walk) !== undefined)
    }
  }
}

interface Searched {
  namespace: string | undefined
  candidates: Map<string, Source>
}

/** Each of thousands of releases has its own OCIRepository or HelmChart, so those are searched, not read one by one. */
function candidateFinder(walk: Walk): (ref: ObjectRef) => Source | undefined {
  const once = readingOnce<Searched[]>()
  const search = (
    ref: ObjectRef,
    resource: Resource<Source>,
    mayBeTied: (source: Source) => boolean
  ): Source | undefined => {
    const {view, selection} = walk.context
    const parts = once(resource.kind, () =>
      mapTogether(searchScopes(selection), namespace => {
        const found = unlessForbidden(() => view.search({resource, namespace}, mayBeTied))
        if (found instanceof Unavailable) return []
        return [{namespace, candidates: new Map(found.map(source => [keyOf(source), source]))}]
      }).flat()
    )
    const part = parts.find(({namespace}) => namespace === undefined || namespace === ref.namespace)
    return part ? part.candidates.get(keyOf({metadata: ref})) : sourceToMatch(ref, walk.context)
  }
  return ref => {
    if (ref.kind === ociRepositories.kind) return search(ref, ociRepositories, source => isPushedFromOurs(source, walk))
    if (ref.kind === helmCharts.kind) return search(ref, helmCharts, source => gitSourceOfChart(source).length > 0)
    const mayBeTied = ref.kind === gitRepositories.kind || ref.kind === externalArtifacts.kind
    return mayBeTied ? sourceToMatch(ref, walk.context) : undefined
  }
}
