import {distance} from 'fastest-levenshtein'
import type {DeployerReport} from '../model/document.js'
import type {Goal} from '../model/request.js'
import {compareText} from '../model/text.js'
import {describe, listSome, shortCommit} from '../model/words.js'
import {bareVersion} from '../versions/version.js'
import {searchScopes, type Context} from './context.js'
import {follows} from './deployers/kind.js'
import {DEPLOYER_KINDS} from './deployers/table.js'
import {attempt, Unavailable} from './view.js'

/** A chart, or the revision, that no deployment follows. */
export interface Absence {
  /** Whether nothing deploys it at all. */
  unmatched: boolean
  why: string
}

/** The version or revision, as reports name it. */
export function wantedName({version, revision}: Goal): string {
  return revision ? `commit ${shortCommit(revision)}` : bareVersion(version)
}

/** One for each chart that is left without a following deployment, or for the revision. */
export function findAbsences(matches: readonly DeployerReport[], context: Context): Absence[] {
  const {goal} = context
  const where = goal.namespaces.length > 0 ? ` in namespace ${listSome(goal.namespaces)}` : ''
  const absence = (own: readonly DeployerReport[], subject: string, nothing: () => string): Absence[] => {
    if (own.some(follows)) return []
    if (own.length === 0) return [{unmatched: true, why: nothing()}]
    const reasons = own.map(report => `${describe(report)}: ${report.message}`)
    return [{unmatched: false, why: `nothing follows ${subject}: ${listSome(reasons, 2)}`}]
  }
  if (goal.revision)
    return absence(matches, wantedName(goal), () => `nothing${where} deploys from ${goal.repositoryUrl}`)
  return goal.charts.flatMap(chart =>
    absence(
      matches.filter(report => report.chart === chart),
      `${chart} ${wantedName(goal)}`,
      () => `nothing${where} deploys the chart ${chart}${suggestion(chart, context)}`
    )
  )
}

function suggestion(chart: string, context: Context): string {
  const known = DEPLOYER_KINDS.flatMap(kind =>
    searchScopes(context.goal).flatMap(namespace => {
      const charts = attempt(() => kind.chartsIn?.(namespace, context) ?? [])
      return charts instanceof Unavailable ? [] : charts
    })
  )
  const typos = Math.max(1, Math.floor(chart.length / 4))
  const near = [...new Set(known)]
    .filter(name => name.length > 2 && name !== chart)
    .map(name => ({name, edits: distance(name.toLowerCase(), chart.toLowerCase())}))
    .filter(({name, edits}) => edits <= typos + 1 || name.includes(chart) || chart.includes(name))
    .sort((a, b) => a.edits - b.edits || compareText(a.name, b.name))
    .slice(0, 3)
  return near.length > 0 ? ` (did you mean ${near.map(({name}) => name).join(' or ')}?)` : ''
}
