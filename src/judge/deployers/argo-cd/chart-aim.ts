import {bareVersion, sameVersion} from '../../../versions/version.js'
import type {Context} from '../../context.js'
import {shortRevision} from '../git.js'
import {fetching, type Standing} from '../kind.js'
import {countsAs, exclusion, isNewer, movedPast, notFollowing, pinnedElsewhere, type Selector} from '../selector.js'
import type {Aim} from './aim.js'
import {labelledVersions} from './labels.js'
import {REFRESH_STEP} from './refresh.js'
import {sourcesOf, type Application} from './resource.js'
import {chartNamesOf, mayBeChartInGit, selectorOf, typeOf} from './sources.js'
import {comparedRevisions, isRemote} from './status.js'

/** Every source that brings the chart has to have the version, except those that exclude it. Throws Unavailable. */
export function aimAtChart(application: Application, chart: string, context: Context): Aim {
  const names = chartNamesOf(application)
  const named = [...names.keys()].filter(index => names[index] === chart)
  // With none named after the chart, it was found by its workloads' labels.
  const places = named.length > 0 ? named : [names.findIndex((_, index) => mayBeChartInGit(application, index))]
  const aims = places.map(index => aimOfSource(application, index, chart, context))
  const following = aims.filter(({lacking}) => lacking?.state !== 'not_following')
  const speaker = (following.length > 0 ? following : aims).reduce((first, aim) =>
    !first.lacking && aim.lacking ? aim : first
  )
  return {
    ...speaker,
    accepts: revisions => speaker.accepts(revisions) && following.every(aim => aim.accepts(revisions))
  }
}

function aimOfSource(application: Application, index: number, chart: string, context: Context): Aim {
  const source = sourcesOf(application.spec)[index] ?? {}
  const wanted = bareVersion(context.goal.version)
  const {selector, follows} = selectorOf(source)
  const compared = comparedRevisions(application)
  const counts = (version: string): boolean => sameVersion(version, wanted) || countsAs(version, wanted, selector)
  const aim = (versionOf: (revisions: readonly string[]) => string, lacking: Standing | undefined): Aim => ({
    index,
    lacking: exclusion(selector, wanted) ?? (counts(versionOf(compared)) ? undefined : lacking),
    accepts: revisions => counts(versionOf(revisions)),
    excuse: revisions =>
      countsAs(versionOf(revisions), wanted, selector)
        ? `under the newer ${versionOf(revisions)}, which is not held against ${wanted}`
        : undefined,
    name: revisions => versionOf(revisions) || shortRevision(revisions[index])
  })

  if (typeOf(source) === 'helm') {
    const offered = bareVersion(compared[index] ?? '')
    const behind = fetching(
      `Argo CD still sees ${offered}, not ${wanted}`,
      `Check that it is published. ${REFRESH_STEP}`
    )
    return aim(
      revisions => bareVersion(revisions[index] ?? ''),
      isNewer(offered, wanted) ? movedPast(offered, wanted) : behind
    )
  }
  // A digest or a commit names no version. It is known of the revisions last compared, and of no others.
  const whenCompared = (version: string) => (revisions: readonly string[]) =>
    revisions[index] !== undefined && revisions[index] === compared[index] ? version : ''
  if (selector.type === 'pin') return aim(whenCompared(selector.version), undefined)

  const labelled = exclusion(selector, wanted) ? [] : labelledVersions(application, chart, context.view)
  const running = labelled.find(version => !counts(version)) ?? labelled[0] ?? ''
  const lacking = running
    ? labelledOtherwise(running, wanted, selector, follows)
    : unlabelled(chart, isRemote(application))
  return {...aim(whenCompared(running), lacking), running, syncWillTell: !exclusion(selector, wanted)}
}

function labelledOtherwise(running: string, wanted: string, selector: Selector, follows: string): Standing {
  if (selector.type === 'fixed') return pinnedElsewhere(`${follows} (${running})`, wanted)
  if (isNewer(running, wanted)) return movedPast(running, wanted)
  return fetching(`its workloads are still labelled with ${running}, not ${wanted}`, REFRESH_STEP)
}

function unlabelled(chart: string, remote: boolean): Standing {
  const why = remote ? 'its workloads are on another cluster' : `no workload has a helm.sh/chart label of ${chart}`
  return notFollowing(
    `its version cannot be told: its source names none, and ${why}`,
    'Pin a version in `targetRevision`, or wait for a commit with `revision`.'
  )
}
