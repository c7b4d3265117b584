import {labelledVersion, mapTogether, type Context} from '../../judge/api/index.js'
import {bareVersion} from '../../versions/version.js'
import type {Application} from './resource.js'
import {inventoryOf, isRemote} from './status.js'

/** The versions of the chart that the Application's live workloads are labelled with. Throws Unavailable. */
export function labelledVersions(application: Application, chart: string, {view, kinds}: Context): string[] {
  // On another cluster they are out of sight, and a namesake here would mislead.
  const versions = mapTogether(isRemote(application) ? [] : inventoryOf(application), ref => {
    const kind = kinds.get(ref)
    if (kind?.role !== 'workload') return []
    const version = labelledVersion(view.get(kind.resource, ref.namespace, ref.name)?.metadata, chart)
    return version ? [bareVersion(version)] : []
  })
  return [...new Set(versions.flat())].sort()
}
