import type {Context} from '../../judge/api/index.js'
import type {ChartTarget} from '../../model/goal.js'
import {placesIn} from './desired.js'
import {labelledVersions} from './labels.js'
import {applications, type Application} from './resource.js'
import {chartNamesOf, mayBeChartInGit} from './sources.js'

export function matchApplications(
  charts: readonly ChartTarget[],
  context: Context
): (application: Application) => ChartTarget[] {
  return application => {
    const names = chartNamesOf(application)
    return charts.filter(({name, repository}) => {
      if (names.includes(name)) return true
      // A chart of this repository may lie in a folder of any name.
      const hasOwnChart = placesIn(application, repository).some(index => mayBeChartInGit(application, index))
      return hasOwnChart && labelledVersions(application, name, context).length > 0
    })
  }
}

export function chartsOfApplications(namespace: string | undefined, {view}: Context): string[] {
  return view.search({resource: applications, namespace}).flatMap(chartNamesOf)
}
