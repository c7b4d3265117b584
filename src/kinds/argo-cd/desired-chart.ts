import {fetching, notFollowing, type Context, type Status} from '../../judge/api/index.js'
import type {ChartTarget} from '../../model/goal.js'
import {bareVersion} from '../../versions/version.js'
import {desiredVersion} from '../common/desired.js'
import {shortRevision} from '../common/git.js'
import {isNewer, movedPast, pinnedElsewhere, type VersionSelector} from '../common/version-selector.js'
import type {DesiredSync} from './desired.js'
import {labelledVersions} from './labels.js'
import {REFRESH_STEP} from './refresh.js'
import {sourcesOf, type Application} from './resource.js'
import {chartNamesOf, mayBeChartInGit, selectorOf, typeOf} from './sources.js'
import {comparedRevisions, isRemote} from './status.js'

/** Every source that brings the chart has to have the version, except those that exclude it. Throws Unavailable. */
export function syncOfChart(application: Application, chart: ChartTarget, context: Context): DesiredSync {
  const names = chartNamesOf(application)
  const named = [...names.keys()].filter(index => names[index] === chart.name)
  // With none named after the chart, it was found by its workloads' labels.
  const places = named.length > 0 ? named : [names.findIndex((_, index) => mayBeChartInGit(application, index))]
  const all = places.map(index => syncOfSource(application, index, chart, context))
  const following = all.filter(({lacking}) => lacking?.state !== 'not_following')
  const speaker = (following.length > 0 ? following : all).reduce((first, desired) =>
    !first.lacking && desired.lacking ? desired : first
  )
  return {
    ...speaker,
    accepts: revisions => speaker.accepts(revisions) && following.every(desired => desired.accepts(revisions))
  }
}

function syncOfSource(application: Application, index: number, chart: ChartTarget, context: Context): DesiredSync {
  const source = sourcesOf(application.spec)[index] ?? {}
  const wanted = bareVersion(chart.version)
  const selector = selectorOf(source)
  const compared = comparedRevisions(application)
  const desired = desiredVersion(wanted, selector)
  const syncOf = (versionOf: (revisions: readonly string[]) => string, lacking: Status | undefined): DesiredSync => ({
    index,
    lacking: desired.lacking ?? (desired.accepts(versionOf(compared)) ? undefined : lacking),
    accepts: revisions => desired.accepts(versionOf(revisions)),
    later: revisions => desired.later(versionOf(revisions)),
    name: revisions => versionOf(revisions) || shortRevision(revisions[index])
  })

  if (typeOf(source) === 'helm') {
    const offered = bareVersion(compared[index] ?? '')
    const behind = fetching(
      `Argo CD still sees ${offered}, not ${wanted}`,
      `Check that it is published. ${REFRESH_STEP}`
    )
    return syncOf(
      revisions => bareVersion(revisions[index] ?? ''),
      isNewer(offered, wanted) ? movedPast(offered, wanted) : behind
    )
  }
  // A digest or a commit names no version. It is known of the revisions last compared, and of no others.
  const whenCompared = (version: string) => (revisions: readonly string[]) =>
    revisions[index] !== undefined && revisions[index] === compared[index] ? version : ''
  if (selector.type === 'pin') return syncOf(whenCompared(selector.version), undefined)

  const labelled = desired.lacking ? [] : labelledVersions(application, chart.name, context)
  const running = labelled.find(version => !desired.accepts(version)) ?? labelled[0] ?? ''
  const lacking = running ? labelledOtherwise(running, wanted, selector) : unlabelled(chart.name, isRemote(application))
  return {...syncOf(whenCompared(running), lacking), running, syncWillTell: !desired.lacking}
}

function labelledOtherwise(running: string, wanted: string, selector: VersionSelector): Status {
  if (selector.type === 'fixed') return pinnedElsewhere(`${selector.follows} (${running})`, wanted)
  if (isNewer(running, wanted)) return movedPast(running, wanted)
  return fetching(`its workloads are still labelled with ${running}, not ${wanted}`, REFRESH_STEP)
}

function unlabelled(chart: string, remote: boolean): Status {
  const why = remote ? 'its workloads are on another cluster' : `no workload has a helm.sh/chart label of ${chart}`
  return notFollowing(
    `its version cannot be told: its source names none, and ${why}`,
    'Pin a version in `targetRevision`, or wait for a commit with `revision`.'
  )
}
