import {messageOf} from './errors.js'
import {asRecord} from './json.js'
import type {KubeObject, Metadata, Resource} from './kubernetes.js'

// It holds a second copy of the whole object.
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'

export const CHART_LABEL = 'helm.sh/chart'

/** What is kept of an object. One that is not as its kind should be is marked, and does not spoil its list. */
export function trimObject<T extends KubeObject>(resource: Resource<T>, object: T): T {
  const common = {apiVersion: object.apiVersion, kind: resource.kind, metadata: trimMetadata(object.metadata)}
  const trim = (source: T): T => ({...common, ...resource.trim(source)}) as T
  try {
    return trim(object)
  } catch (error) {
    // The sound fields still tell which waits it has a part in.
    const sound: Record<'spec' | 'status', Record<string, unknown>> = {spec: {}, status: {}}
    const malformed = {cause: messageOf(error), unread: [] as unknown[]}
    let kept = common as T
    for (const part of ['spec', 'status'] as const) {
      for (const [field, value] of Object.entries(asRecord(asRecord(object)[part]))) {
        try {
          kept = trim({...object, ...sound, [part]: {...sound[part], [field]: value}})
          sound[part][field] = value
        } catch {
          malformed.unread.push(value)
        }
      }
    }
    return {...kept, malformed}
  }
}

/** A copy with only these keys, for a resource's `trim`. Empty when the object lacks the part altogether. */
export function pick<T extends object, K extends keyof T>(source: T | undefined, ...keys: K[]): Pick<T, K> {
  const picked: Partial<T> = {}
  for (const key of keys) if (source?.[key] !== undefined) picked[key] = source[key]
  return picked as Pick<T, K>
}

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
  if (metadata.labels?.[CHART_LABEL] !== undefined)
    trimmed.managedFields = managersOf(metadata, 'metadata', 'labels', CHART_LABEL)
  const writers = metadata.templateWriters ?? managersOf(metadata, 'spec', 'template')
  if (writers.length > 1) trimmed.templateWriters = writers
  if (trimmed.annotations?.[LAST_APPLIED] !== undefined) {
    trimmed.annotations = Object.fromEntries(
      Object.entries(trimmed.annotations).filter(([key]) => key !== LAST_APPLIED)
    )
  }
  return trimmed
}

/** The writers of a field, without the large record of all else that they wrote. */
function managersOf({managedFields = []}: Metadata, ...path: string[]): {manager?: string; time?: string}[] {
  return managedFields
    .filter(({fieldsV1}) => path.reduce<unknown>((fields, name) => asRecord(fields)[`f:${name}`], fieldsV1))
    .map(({manager, time}) => ({manager, time}))
}
