import {labelledVersion, mapTogether, type Context} from '../../judge/api/index.js'
import {isRemote} from './destination.js'
import type {Application} from './resource.js'
import {inventoryOf} from './status.js'

/** The versions of the chart that the Application's live workloads are labelled with. Throws Unavailable. */
export function labelledVersions(application: Application, chart: string, context: Context): string[] {
  const {view, kinds} = context
  // On another cluster they are out of sight, and a namesake here would mislead.
  const versions = mapTogether(isRemote(application, context) ? [] : inventoryOf(application), ref => {
    const kind = kinds.get(ref)
    if (kind?.role !== 'workload') return ''
    return labelledVersion(view.get(kind.resource, ref.namespace, ref.name)?.metadata, chart)
  })
  return [...new Set(versions)].filter(Boolean).sort()
}
