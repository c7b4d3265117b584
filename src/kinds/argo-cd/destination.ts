import {flagKey, idOf, Unavailable, unlessForbidden, type Context} from '../../judge/api/index.js'
import {keyOf} from '../../model/kubernetes.js'
import {lostImage} from './images.js'
import {syncedImages} from './operation.js'
import type {Application} from './resource.js'
import {refOfResource, resourcesOf} from './status.js'
import {homeOf, trackedBy} from './tracking.js'

const OWN_CLUSTER = /^https:\/\/kubernetes\.default(?:\.svc(?:\.cluster\.local)?)?(?::443)?\/?$/

const FOUND_HERE = flagKey()

/** Throws Unavailable. */
export function isRemote(application: Application, context: Context): boolean {
  const {server, name} = application.spec.destination ?? {}
  return !(server ? OWN_CLUSTER.test(server) : name === 'in-cluster') && !isFoundHere(application, context)
}

/** Only a Secret says which cluster a name stands for, but a workload with the Application's mark shows it too. */
function isFoundHere(application: Application, context: Context): boolean {
  const {view, kinds, memory} = context
  const {server, name} = application.spec.destination ?? {}
  const id = idOf(application, server, name)
  for (const resource of resourcesOf(application)) {
    const ref = refOfResource(resource)
    const kind = kinds.get(ref)
    if (kind?.role !== 'workload' || kind.transient) continue
    const object = unlessForbidden(() => view.get(kind.resource, ref.namespace, ref.name))
    if (object instanceof Unavailable || !object) break
    const owner = trackedBy(object, homeOf(application))
    if (!owner || keyOf({metadata: owner}) !== keyOf(application)) break
    // What stayed behind when the destination was moved keeps the mark, but takes no part in a sync.
    const images = resource.status === 'Synced' ? syncedImages(application, ref) : []
    const template = kind.template?.(object, context)
    if (lostImage(images, template)) return false
    return memory.seen(FOUND_HERE, id, true)
  }
  return memory.seen(FOUND_HERE, id)
}
