import type {KubeObject, Resource} from '../../model/kubernetes.js'
import {namespaceOf} from '../context.js'
import type {Index, Query, View} from '../view.js'

const byOwner: Index = {keysOf: ({metadata}) => metadata.ownerReferences?.map(({uid}) => uid) ?? []}

/** The objects that name this owner. The label only narrows the watch. Throws Unavailable. */
export function listOwned<T extends KubeObject>(
  resource: Resource<T>,
  owner: KubeObject,
  label: Query['label'],
  view: View
): readonly T[] {
  return view.list<T>({
    resource,
    namespace: namespaceOf(owner),
    label,
    filed: {index: byOwner, key: owner.metadata.uid ?? ''}
  })
}
