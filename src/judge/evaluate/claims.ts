// Rule 9: a report claims only what was seen.

import {chartsAmong, describeCharts, revisionAmong, type Target} from '../../model/goal.js'
import {descendantsOf} from '../../model/tree.js'
import {count, describe, listSome, shortCommit} from '../../model/words.js'
import {bareVersion} from '../../versions/version.js'
import {runsOther, type Folded} from './fold.js'

/** What a green rests on. The title beside it already says that it has rolled out. */
export function successReason(following: readonly Folded[], targets: readonly Target[]): string {
  const deployers = following.filter(({target}) => target.type !== 'object')
  if (deployers.length === 0) {
    const names = following.map(({report}) => describe(report))
    return `${listSome(names)} ${names.length === 1 ? 'is' : 'are'} up to date and ready`
  }
  const isOne = deployers.length === 1
  const runs = `${count(deployers.length, 'deployment')} ${isOne ? 'runs' : 'run'} ${whatRuns(deployers, targets)}`
  const workloads = following.flatMap(({report}) => descendantsOf(report)).length
  if (workloads === 0) return `${runs}; no workload was checked`
  const whose = deployers.length < following.length ? '' : isOne ? 'its ' : 'their '
  return `${runs}, and ${whose}${count(workloads, 'workload')} ${workloads === 1 ? 'is' : 'are'} ready`
}

function whatRuns(deployers: readonly Folded[], all: readonly Target[]): string {
  const targets = all.filter(target => deployers.some(deployer => deployer.target === target))
  const revision = revisionAmong(targets)
  const newer = deployers.some(
    ({target, report}) => target.type === 'chart' && runsOther(report.runningVersion, target)
  )
  const charts = describeCharts(chartsAmong(targets), bareVersion) + (newer ? ' or newer' : '')
  return [charts, revision && `commit ${shortCommit(revision.commit)}`].filter(Boolean).join(' and ')
}
