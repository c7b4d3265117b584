import type {Metadata} from '../../model/kubernetes.js'
import {CHART_LABEL} from '../../model/trim.js'
import {isVersion} from '../../versions/version.js'

/** The version of the chart that a `helm.sh/chart` label names, as it is written there. Empty for none. */
export function labelledVersion(metadata: Pick<Metadata, 'labels'> | undefined, chart: string): string {
  const label = metadata?.labels?.[CHART_LABEL] ?? metadata?.labels?.chart ?? ''
  const version = label.slice(chart.length + 1)
  return label.startsWith(`${chart}-`) && isVersion(version) ? version : ''
}
