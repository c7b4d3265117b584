import {apiVersionOf, type ServedKind} from '../kinds.js'
import type {Manifest} from '../manifest.js'
import type {Call} from './call.js'
import {fieldMatcher, labelMatcher, type Matcher} from './selectors.js'
import {collectionOf} from './store.js'

/** The objects that a request is about, and the API version it wants them in. */
export interface Selection {
  collection: string
  apiVersion: string
  kind: string
  matches: Matcher
  present(object: Manifest): Manifest
}

export function selectionOf(served: ServedKind, {version, namespace, query}: Call): Selection {
  const {group, kind} = served
  const apiVersion = apiVersionOf(served, version)
  const labels = labelMatcher(query.get('labelSelector') ?? '')
  const fields = fieldMatcher(query.get('fieldSelector') ?? '', kind)
  return {
    collection: collectionOf(group, kind),
    apiVersion,
    kind,
    matches: object => (!namespace || object.metadata.namespace === namespace) && labels(object) && fields(object),
    present: object => ({...object, apiVersion})
  }
}
