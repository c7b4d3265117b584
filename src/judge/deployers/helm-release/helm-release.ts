import {VerdictError} from '../../../model/errors.js'
import {describe} from '../../../model/words.js'
import {bareVersion} from '../../../versions/version.js'
import {refOf} from '../../objects.js'
import {isPolled, SOURCE_KINDS} from '../flux/sources.js'
import type {DeployerKind} from '../kind.js'
import {readChartSource} from './chart-source.js'
import {contentsOf} from './contents.js'
import {chartNameOf, chartsOfHelmReleases, findHelmReleases} from './find.js'
import {climb} from './ladder.js'
import {deployedEntry, helmReleases, TOO_OLD_VERSION, type HelmRelease} from './resource.js'
import {chooseTarget, ownVersion} from './target.js'

// How the status is written: https://github.com/fluxcd/helm-controller/tree/v1.6.3/internal/reconcile
export const helmRelease: DeployerKind<HelmRelease> = {
  resource: helmReleases,
  shortNames: ['hr'],
  alsoReads: SOURCE_KINDS,
  annotates: [helmReleases, ...SOURCE_KINDS.filter(isPolled)],
  nestsInCharts: true,
  find: findHelmReleases,
  chartsIn: chartsOfHelmReleases,
  judge({object: release, wanted}, context) {
    if (release.apiVersion?.endsWith(`/${TOO_OLD_VERSION}`)) throw tooOld(release)
    const source = readChartSource(release, context.view)
    const target =
      wanted.type === 'chart'
        ? chooseTarget(release, source, context.goal.version)
        : {version: ownVersion(release, source)}
    const version = 'version' in target ? target.version : ''
    return {
      chart: wanted.type === 'chart' ? wanted.chart : chartNameOf(release),
      source: describe(source.ref),
      follows: source.follows,
      runningVersion: bareVersion(deployedEntry(release)?.chartVersion ?? ''),
      ...('excluded' in target ? target.excluded : climb(release, source, version, context)),
      contents: contentsOf(release, version)
    }
  }
}

function tooOld(release: HelmRelease): VerdictError {
  return new VerdictError(
    'usage',
    `${describe(refOf(helmReleases, release))} is served only as ${TOO_OLD_VERSION}, so this cluster runs Flux 2.1 or ` +
      'older, whose status does not show which version runs. Upgrade to Flux 2.2 or later.'
  )
}
