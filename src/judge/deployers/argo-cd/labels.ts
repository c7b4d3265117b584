import type {KubeObject} from '../../../model/kubernetes.js'
import {bareVersion, isVersion} from '../../../versions/version.js'
import {mapTogether, type View} from '../../view.js'
import {WORKLOAD_KINDS} from '../../workloads/table.js'
import {isOfKind} from '../kind.js'
import type {Application} from './resource.js'
import {inventoryOf, isRemote} from './status.js'

/** The versions of the chart that the Application's live workloads are labelled with. Throws Unavailable. */
export function labelledVersions(application: Application, chart: string, view: View): string[] {
  // On another cluster they are out of sight, and a namesake here would mislead.
  const inventory = isRemote(application) ? [] : inventoryOf(application)
  const listed = WORKLOAD_KINDS.flatMap(({resource}) =>
    inventory.filter(entry => isOfKind(entry, resource)).map(entry => ({...entry, resource}))
  )
  const versions = mapTogether(listed, ({resource, namespace, name}) => {
    const labels = view.get<KubeObject>(resource, namespace, name)?.metadata.labels ?? {}
    const label = labels['helm.sh/chart'] ?? labels.chart ?? ''
    const version = label.slice(chart.length + 1)
    return label.startsWith(`${chart}-`) && isVersion(version) ? [bareVersion(version)] : []
  })
  return [...new Set(versions.flat())].sort()
}
