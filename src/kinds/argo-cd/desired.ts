import type {Build} from '../../judge/api/index.js'
import {bareVersion, isVersion} from '../../versions/version.js'
import type {Desired} from '../common/desired.js'
import {shortRevision} from '../common/git.js'
import type {Sync} from './operation.js'
import type {Look} from './refresh.js'
import {sameRevisions, sourcesOf, type Application} from './resource.js'
import {chartNamesOf, resolvesToVersion} from './sources.js'
import {comparedRevisions} from './status.js'

/** What an Application has to sync. Revisions come as lists, with one for each source. */
export interface DesiredSync extends Desired<readonly string[]> {
  /** The place of the source that reports speak of. */
  index: number
  /** The chart that this source renders, if `name` gives its versions. */
  chart?: string
  build?: Build
  /** Set when only a sync can bring what is lacking, or show that it never comes. */
  syncWillTell?: boolean
  /** What would fetch that which is lacking, if not a refresh. */
  look?: Look
  /** Whether the spec names what is awaited, as a pin does. */
  isAskedFor?: boolean
  /** The version or commit that these stand for. */
  name(revisions: readonly string[]): string
  /** Whether the sync was of exactly what is awaited, whatever the spec has come to ask for since. */
  wasAttempted(sync: Sync): boolean
  /** Where the Application's own status does not tell. */
  running?: string
}

/** Whatever Argo CD resolved its sources to. */
export function syncOfSpec(application: Application, index = 0): DesiredSync {
  const compared = comparedRevisions(application)
  const isChart = resolvesToVersion(sourcesOf(application.spec)[index] ?? {}) && isVersion(compared[index] ?? '')
  return {
    index,
    chart: isChart ? chartNamesOf(application)[index] : undefined,
    accepts: revisions => sameRevisions(revisions, compared),
    later: () => undefined,
    name: revisions => bareVersion(shortRevision(revisions[index])),
    wasAttempted: () => false
  }
}
