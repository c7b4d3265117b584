// Flux never acts on what is edited in a suspended object, and sets no condition to say so.
import {conditionOf, timeOf} from '../../judge/api/index.js'
import {asRecord} from '../../model/json.js'
import type {KubeObject} from '../../model/kubernetes.js'
import type {FluxStatus} from './common.js'

// Timestamps have whole seconds, and come from the clocks of different machines.
const CLOCK_SLACK_MS = 2_000

export interface Edited {
  /** Ours: when the spec was last written, at the latest. Kept only while it is suspended. */
  editedAt?: number
}

type Suspendable = KubeObject & Edited & {spec: {suspend?: boolean}; status?: FluxStatus}

/** For a resource's `trim`, which is the last to see `managedFields`. */
export function editedWhileSuspended({metadata, spec}: KubeObject & {spec?: {suspend?: boolean}}): Edited {
  if (!spec?.suspend) return {}
  const writes = metadata.managedFields?.filter(({fieldsV1}) => 'f:spec' in asRecord(fieldsV1)) ?? []
  const times = writes.flatMap(({time}) => timeOf(time) ?? [])
  return times.length > 0 ? {editedAt: Math.max(...times)} : {}
}

/** Whether it is suspended, and has been given a spec since that time which Flux has not seen. */
export function hasSuspendedEdit(object: Suspendable, since: number): boolean {
  const {generation = 0} = object.metadata
  const lastRun = conditionOf(object, 'Ready')?.observedGeneration ?? generation
  // Suspending it took one generation.
  const isEdited = object.spec.suspend === true && generation > lastRun + 1
  return isEdited && (object.editedAt ?? Infinity) >= since - CLOCK_SLACK_MS
}
