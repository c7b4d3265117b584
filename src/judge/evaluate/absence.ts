import {distance} from 'fastest-levenshtein'
import {describeCharts, type Target} from '../../model/goal.js'
import {compareText} from '../../model/text.js'
import {describe, listSome, shortCommit} from '../../model/words.js'
import {bareVersion} from '../../versions/version.js'
import {follows, searchScopes, type Context} from '../api/index.js'
import type {Folded} from './fold.js'

/** A chart or a revision that no deployment follows. */
export interface Absence {
  target: Target
  /** Whether nothing deploys it at all. */
  unmatched: boolean
  why: string
}

export function findAbsences(targets: readonly Target[], deployments: readonly Folded[], context: Context): Absence[] {
  const {namespaces} = context.selection
  const where = namespaces.length > 0 ? ` in namespace ${listSome(namespaces)}` : ''
  return targets.flatMap((target): Absence[] => {
    const own = deployments.filter(deployment => deployment.target === target).map(({report}) => report)
    if (target.type === 'object' || own.some(follows)) return []
    const isChart = target.type === 'chart'
    if (own.length === 0) {
      const what = isChart ? `the chart ${target.name}${suggestion(target.name, context)}` : `from ${target.repository}`
      return [{target, unmatched: true, why: `nothing${where} deploys ${what}`}]
    }
    const what = isChart ? describeCharts([target], bareVersion) : `commit ${shortCommit(target.commit)}`
    const reasons = own.map(report => `${describe(report)}: ${report.message}`)
    return [{target, unmatched: false, why: `nothing follows ${what}: ${listSome(reasons, 2)}`}]
  })
}

function suggestion(chart: string, context: Context): string {
  const known = context.kinds.deployers.flatMap(kind =>
    searchScopes(context.selection).flatMap(namespace => {
      try {
        return kind.chartsIn?.(namespace, context).filter(name => name.length > 2 && name !== chart) ?? []
      } catch {
        // A hint is worth no verdict, and the search itself has said what cannot be read or understood.
        return []
      }
    })
  )
  const typos = Math.max(1, Math.floor(chart.length / 4))
  const near = [...new Set(known)]
    .map(name => ({name, edits: distance(name.toLowerCase(), chart.toLowerCase())}))
    .filter(({name, edits}) => edits <= typos + 1 || name.includes(chart) || chart.includes(name))
    .sort((a, b) => a.edits - b.edits || compareText(a.name, b.name))
    .slice(0, 3)
  return near.length > 0 ? ` (did you mean ${near.map(({name}) => name).join(' or ')}?)` : ''
}
