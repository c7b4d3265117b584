import {timeOf} from '../../judge/api/index.js'
import {asRecord} from '../../model/json.js'
import type {KubeObject} from '../../model/kubernetes.js'

export interface Edited {
  /** Ours: when the spec was last written, at the latest. Kept only while it is suspended. */
  editedAt?: number
}

/** For a resource's `trim`, which is the last to see `managedFields`. */
export function editedWhileSuspended({metadata, spec}: KubeObject & {spec?: {suspend?: boolean}}): Edited {
  if (!spec?.suspend) return {}
  const writes = metadata.managedFields?.filter(({fieldsV1}) => 'f:spec' in asRecord(fieldsV1)) ?? []
  const times = writes.flatMap(({time}) => timeOf(time) ?? [])
  return times.length > 0 ? {editedAt: Math.max(...times)} : {}
}
