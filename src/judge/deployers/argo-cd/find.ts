import type {Context} from '../../context.js'
import {mapTogether} from '../../view.js'
import type {Match} from '../kind.js'
import {placesInRepository} from './aim.js'
import {labelledVersions} from './labels.js'
import {applications, type Application} from './resource.js'
import {chartNamesOf, mayBeChartInGit} from './sources.js'

export function findApplications(namespace: string | undefined, context: Context): Match<Application>[] {
  const {view, goal} = context
  const query = {resource: applications, namespace}
  if (goal.revision) {
    return view
      .search(query, application => placesInRepository(application, context).length > 0)
      .map(object => ({object, wanted: {type: 'revision'}}))
  }
  if (goal.charts.length === 0) return []

  // A chart of this repository may lie in a folder of any name.
  const hasOwnChart = (application: Application): boolean =>
    placesInRepository(application, context).some(index => mayBeChartInGit(application, index))
  const candidates = view.search(
    query,
    application => chartNamesOf(application).some(name => goal.charts.includes(name)) || hasOwnChart(application)
  )
  return mapTogether(candidates, object => {
    const deploys = (chart: string): boolean =>
      chartNamesOf(object).includes(chart) || (hasOwnChart(object) && labelledVersions(object, chart, view).length > 0)
    return goal.charts.filter(deploys).map((chart): Match<Application> => ({object, wanted: {type: 'chart', chart}}))
  }).flat()
}

export function chartsOfApplications(namespace: string | undefined, {view}: Context): string[] {
  return view.search({resource: applications, namespace}).flatMap(chartNamesOf)
}
