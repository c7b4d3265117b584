import {mergePatch, timestamp, type Manifest} from '../../lab/manifest.js'

/** The object, with its spec last written that long ago and its status just now. */
export function writtenAgo(ms: number, object: Manifest): Manifest {
  const entry = (field: string, time: number) => ({manager: field, time: timestamp(time), fieldsV1: {[field]: {}}})
  return mergePatch(object, {
    metadata: {managedFields: [entry('f:spec', Date.now() - ms), entry('f:status', Date.now())]}
  })
}
