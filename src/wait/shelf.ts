import {Unavailable} from '../judge/view.js'
import type {ClusterError} from '../kube/cluster.js'
import {VerdictError} from '../model/errors.js'
import {keyOf, type KubeObject} from '../model/kubernetes.js'
import {covers, type Read, type Scope} from './scope.js'

/** The objects of one scope, or the reason why there are none to give. */
export class Shelf {
  /** The latest failure, until a read succeeds again. */
  trouble: ClusterError | undefined
  private objects: Map<string, KubeObject> | undefined
  /** By label key, or by the empty key for namespaces. Built on demand, dropped on any change. */
  private readonly indexes = new Map<string, Map<string | undefined, KubeObject[]>>()

  /** A `partial` shelf holds only what a search found, so it answers nothing but that search. */
  constructor(
    readonly scope: Scope,
    readonly partial = false
  ) {}

  get loaded(): boolean {
    return this.objects !== undefined
  }

  get size(): number {
    return this.objects?.size ?? 0
  }

  answers(read: Read, isSearch: boolean): boolean {
    // What may not be listed everywhere may still be read in one namespace.
    const exact = this.partial || this.trouble?.failure === 'forbidden'
    return (
      (isSearch || !this.partial) && covers(this.scope, read) && (!exact || this.scope.namespace === read.namespace)
    )
  }

  replace(objects: readonly KubeObject[]): void {
    this.objects = new Map(objects.map(object => [keyOf(object), object]))
    this.indexes.clear()
    this.trouble = undefined
  }

  put(object: KubeObject): void {
    this.objects?.set(keyOf(object), object)
    this.indexes.clear()
  }

  remove(object: KubeObject): void {
    this.objects?.delete(keyOf(object))
    this.indexes.clear()
  }

  /** What was last seen outlasts a broken connection, as no verdict is given without fresh reads. */
  fail(error: ClusterError): void {
    this.trouble = error
    if (error.failure !== 'unreachable') this.objects = undefined
  }

  select({namespace, name, label}: Read): readonly KubeObject[] {
    const {objects} = this
    if (!objects) throw this.unavailable()
    if (name !== undefined) return [objects.get(`${namespace ?? ''}/${name}`)].filter(object => object !== undefined)
    if (label) {
      const labelled = this.indexed(objects, label.key).get(label.value) ?? []
      return namespace === undefined ? labelled : labelled.filter(({metadata}) => metadata.namespace === namespace)
    }
    return namespace === this.scope.namespace ? [...objects.values()] : (this.indexed(objects, '').get(namespace) ?? [])
  }

  private indexed(objects: Map<string, KubeObject>, key: string): Map<string | undefined, KubeObject[]> {
    let index = this.indexes.get(key)
    if (index) return index
    index = new Map()
    for (const object of objects.values()) {
      const value = key ? object.metadata.labels?.[key] : object.metadata.namespace
      const bucket = index.get(value)
      if (bucket) bucket.push(object)
      else index.set(value, [object])
    }
    this.indexes.set(key, index)
    return index
  }

  private unavailable(): Error {
    const {trouble, scope} = this
    if (!trouble) return new Unavailable('loading', `no answer yet to a read of ${scope.resource.plural}`)
    const secret = scope.via.at(-1)
    if (secret) {
      // Its credentials are the controller's, which may yet renew them.
      const why = trouble.failure === 'unauthorized' ? 'unreachable' : trouble.failure
      return new Unavailable(why, `workload cluster of Secret ${secret.namespace}/${secret.name}: ${trouble.message}`)
    }
    if (trouble.failure === 'unauthorized') return new VerdictError('auth_required', trouble.message)
    return new Unavailable(trouble.failure === 'refused' ? 'forbidden' : trouble.failure, trouble.message)
  }
}
