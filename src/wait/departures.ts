import type {Registry} from '../judge/api/index.js'
import {keyOf, type KubeObject} from '../model/kubernetes.js'
import {isOlder} from './cache.js'
import {kindKey, type Scope} from './scope.js'

// A CronJob with the release's labels may run every minute of a long wait.
const MOST_KEPT = 500

type Kind = Pick<Scope, 'via' | 'resource'>

/** The last states of deleted objects, for the kinds that are cleared away as soon as they have finished. */
export class Departures {
  private readonly byKind = new Map<string, Map<string, KubeObject>>()

  constructor(private readonly kinds: Registry) {}

  keeps({resource}: Kind): boolean {
    return this.kinds.workloads.some(kind => kind.transient && kind.resource === resource)
  }

  add(kind: Kind, object: KubeObject): void {
    if (!this.keeps(kind) || object.malformed) return
    const objects = this.byKind.get(kindKey(kind)) ?? new Map<string, KubeObject>()
    this.byKind.set(kindKey(kind), objects)
    const known = objects.get(keyOf(object))
    // Two watches may tell of the same objects, one of them late.
    if (known && isOlder(object, known)) return
    objects.set(keyOf(object), object)
    const [oldest = ''] = objects.keys()
    if (objects.size > MOST_KEPT) objects.delete(oldest)
  }

  of(kind: Kind): KubeObject[] {
    return [...(this.byKind.get(kindKey(kind))?.values() ?? [])]
  }
}
