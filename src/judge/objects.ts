import type {Condition, KubeObject, Metadata, Resource} from '../model/kubernetes.js'
import type {ObjectRef} from '../model/request.js'

export function conditionOf(object: {status?: {conditions?: Condition[]}}, type: string): Condition | undefined {
  return object.status?.conditions?.find(condition => condition.type === type)
}

/** `Reason: message`, or whichever of the two there is, on one line: Helm gives each unready object its own. */
export function causeOf(condition: Pick<Condition, 'reason' | 'message'> | undefined): string {
  return [condition?.reason, condition?.message].filter(Boolean).join(': ').trim().replace(/\n\s*/g, '; ')
}

export function refOf(resource: Pick<Resource, 'kind'>, {metadata}: KubeObject): ObjectRef {
  return {kind: resource.kind, namespace: metadata.namespace ?? '', name: metadata.name}
}

/** Milliseconds since the epoch, or undefined where the time is missing or unreadable. */
export function timeOf(timestamp: string | undefined): number | undefined {
  const time = Date.parse(timestamp ?? '')
  return Number.isNaN(time) ? undefined : time
}

/** A copy with only these keys, for a resource's `trim`. Empty when the object lacks the part altogether. */
export function pick<T extends object, K extends keyof T>(source: T | undefined, ...keys: K[]): Pick<T, K> {
  const picked: Partial<T> = {}
  for (const key of keys) if (source?.[key] !== undefined) picked[key] = source[key]
  return picked as Pick<T, K>
}

// It holds a second copy of the whole object.
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'

export function trimMetadata(metadata: Metadata): Metadata {
  const trimmed: Metadata = pick(
    metadata,
    'name',
    'namespace',
    'uid',
    'resourceVersion',
    'generation',
    'creationTimestamp',
    'deletionTimestamp',
    'labels',
    'annotations',
    'ownerReferences'
  )
  if (trimmed.annotations?.[LAST_APPLIED] !== undefined) {
    trimmed.annotations = Object.fromEntries(
      Object.entries(trimmed.annotations).filter(([key]) => key !== LAST_APPLIED)
    )
  }
  return trimmed
}

export function hasOwnerOfKind(object: KubeObject, kind: string): boolean {
  return object.metadata.ownerReferences?.some(owner => owner.kind === kind) ?? false
}

/** Whether the status describes the present spec. A status without the field has not been written yet. */
export function generationIsObserved(object: KubeObject & {status?: {observedGeneration?: number}}): boolean {
  return (object.status?.observedGeneration ?? -1) >= (object.metadata.generation ?? 0)
}
