// What the status still shows of a version's last attempt, once the release has gone on to something else.
import {
  conditionOf,
  flagKey,
  idOf,
  namespaceOf,
  timeOf,
  Unavailable,
  unlessForbidden
} from '../../../judge/api/index.js'
import type {Context, Memory, View} from '../../../judge/api/index.js'
import type {ChartTarget} from '../../../model/goal.js'
import {defineResource, type KubeObject, type Resource} from '../../../model/kubernetes.js'
import {pick} from '../../../model/trim.js'
import {metadataOf, sameVersion} from '../../../versions/version.js'
import {publishedMetadata} from './build.js'
import type {ChartSource} from './chart-source.js'
import type {HelmRelease, HistoryEntry} from './resource.js'
import {attemptedVersion, chartIn, failedResult, hasFailedTests, helmCause} from './status.js'
import {isCancelled, isReleasing, newestEntry} from './status.js'

interface EarlierFailure {
  cause: string
  /** The chart version as Flux writes it. */
  revision: string
  at: number
}

interface Cancellation extends KubeObject {
  involvedObject?: {kind?: string; name?: string}
  reason?: string
  firstTimestamp?: string
  lastTimestamp?: string
}

const CANCELED = 'HealthCheckCanceled'

const cancellations: Resource<Cancellation> = {
  ...defineResource<Cancellation>('Event', 'events', ['v1'], event =>
    pick(event, 'involvedObject', 'reason', 'firstTimestamp', 'lastTimestamp')
  ),
  fieldSelector: `reason=${CANCELED}`
}

const CANCELLED = flagKey()

/** The history calls a cancelled attempt failed, and the conditions tell only until the next one is over. */
export function noteCancellation(release: HelmRelease, memory: Memory): void {
  const entry = newestEntry(release)
  const named = chartIn(conditionOf(release, 'Released'))?.revision
  if (!entry || named !== entry.chartVersion) return
  memory.seen(CANCELLED, idOf(release, entry.version), isCancelled(release))
}

/** Why the last attempt at the chart's version failed, if it did. Throws Unavailable. */
export function failureOfChart(
  release: HelmRelease,
  source: ChartSource,
  {name, version}: ChartTarget,
  context: Context
): string | undefined {
  const failure = earlierFailure(release, name, version, context)
  const asked = metadataOf(version)
  const isOtherBuild =
    failure && asked !== '' && (publishedMetadata(metadataOf(failure.revision), source) ?? asked) !== asked
  return isOtherBuild ? undefined : failure?.cause
}

/** The same for a suspended release whose repository holds the awaited commit. Throws Unavailable. */
export function failureOfCommit(
  release: HelmRelease,
  {chain: [repository]}: ChartSource,
  version: string,
  context: Context
): string | undefined {
  const failure = release.spec.suspend ? earlierFailure(release, '', version, context) : undefined
  const fetchedAt = timeOf(repository?.status?.artifact?.lastUpdateTime) ?? Infinity
  return failure && failure.at >= fetchedAt ? failure.cause : undefined
}

/** `chart` is empty for any. */
function earlierFailure(
  release: HelmRelease,
  chart: string,
  version: string,
  context: Context
): EarlierFailure | undefined {
  if (isReleasing(release) && sameVersion(attemptedVersion(release), version)) return undefined
  const isWanted = (name = chart, revision = ''): boolean =>
    sameVersion(revision, version) && (!chart || name === chart)

  const result = failedResult(release)
  const named = chartIn(result)
  if (result && named && isWanted(named.name, named.revision)) {
    const at = timeOf(result.lastTransitionTime) ?? 0
    return isCancelled(release) ? undefined : {cause: helmCause(result), revision: named.revision, at}
  }

  const history = release.status?.history ?? []
  const index = history.findIndex(({chartName, chartVersion}) => isWanted(chartName, chartVersion))
  const [entry, next] = [history[index], history[index - 1]]
  if (!entry) return undefined
  const found = {revision: entry.chartVersion ?? '', at: timeOf(entry.lastDeployed) ?? 0}
  const revision = `Helm revision ${entry.version ?? 0}`
  if (hasFailedTests(release, entry)) return {...found, cause: `the tests of ${revision} failed`}
  if (entry.status !== 'failed') return undefined

  // Conditions are written before the history, and this one would have told of a failure above.
  const isMended = chartIn(conditionOf(release, 'Released'))?.revision === entry.chartVersion
  if (isMended || context.memory.seen(CANCELLED, idOf(release, entry.version))) return undefined
  return eventShowsCancelled(release, entry, next, context.view)
    ? undefined
    : {...found, cause: `${revision} is marked failed`}
}

function eventShowsCancelled(
  release: HelmRelease,
  entry: HistoryEntry,
  next: HistoryEntry | undefined,
  view: View
): boolean {
  const [from, until] = [timeOf(entry.lastDeployed) ?? Infinity, timeOf(next?.lastDeployed) ?? Infinity]
  const isDuring = (timestamp: string | undefined): boolean => {
    const at = timeOf(timestamp) ?? -Infinity
    return at > from && at <= until
  }
  const events = unlessForbidden(() => view.list({resource: cancellations, namespace: namespaceOf(release)}))
  if (events instanceof Unavailable) return false
  return events.some(
    ({involvedObject: {kind, name} = {}, reason, firstTimestamp, lastTimestamp}) =>
      reason === CANCELED &&
      kind === release.kind &&
      name === release.metadata.name &&
      [firstTimestamp, lastTimestamp].some(isDuring)
  )
}
