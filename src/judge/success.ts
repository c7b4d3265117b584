import type {DeployerReport} from '../model/document.js'
import type {Goal} from '../model/request.js'
import {count, describe, listSome} from '../model/words.js'
import {sameVersion} from '../versions/version.js'
import {wantedName} from './absence.js'

/** What a green rests on. The title beside it already says that it has rolled out. */
export function successReason(following: readonly DeployerReport[], goal: Goal): string {
  // An entry of `workloads` has no source, and runs no version.
  const deployers = following.filter(({source}) => source !== '')
  if (deployers.length === 0) {
    return `${listSome(following.map(describe))} ${following.length === 1 ? 'is' : 'are'} up to date and ready`
  }
  const isOne = deployers.length === 1
  const runs = `${count(deployers.length, 'deployment')} ${isOne ? 'runs' : 'run'} ${whatRuns(deployers, goal)}`
  const workloads = following.reduce((sum, report) => sum + report.workloads.length, 0)
  if (workloads === 0) return `${runs}; no workload was checked`
  const whose = deployers.length < following.length ? '' : isOne ? 'its ' : 'their '
  return `${runs}, and ${whose}${count(workloads, 'workload')} ${workloads === 1 ? 'is' : 'are'} ready`
}

function whatRuns(deployers: readonly DeployerReport[], goal: Goal): string {
  if (goal.revision) return wantedName(goal)
  const charts = goal.charts.filter(chart => deployers.some(report => report.chart === chart))
  const newer = deployers.some(({runningVersion}) => runningVersion && !sameVersion(runningVersion, goal.version))
  return `${listSome(charts)} ${wantedName(goal)}${newer ? ' or newer' : ''}`
}
