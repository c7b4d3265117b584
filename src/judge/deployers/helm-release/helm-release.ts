import {VerdictError} from '../../../model/errors.js'
import {describe} from '../../../model/words.js'
import {refOf} from '../../objects.js'
import {isPolled, SOURCE_KINDS} from '../flux/sources.js'
import type {DeployerKind} from '../kind.js'
import {kustomizationEvents} from '../kustomization/changes.js'
import {readChartSource} from './chart-source.js'
import {awaitCommit, findReleasesOfRepository} from './commit.js'
import {contentsOf} from './contents.js'
import {chartNameOf, chartsOfHelmReleases, findHelmReleases} from './find.js'
import {climb} from './ladder.js'
import {helmReleases, TOO_OLD_VERSION, type HelmRelease} from './resource.js'
import {runningVersion} from './status.js'
import {ownTarget, targetFor} from './target.js'
import {awaitValues} from './values.js'

// How the status is written: https://github.com/fluxcd/helm-controller/tree/v1.6.3/internal/reconcile
export const helmRelease: DeployerKind<HelmRelease> = {
  resource: helmReleases,
  shortNames: ['hr'],
  alsoReads: [...SOURCE_KINDS, kustomizationEvents],
  annotates: [helmReleases, ...SOURCE_KINDS.filter(isPolled)],
  nestsInCharts: true,
  find: (namespace, context) =>
    (context.goal.revision ? findReleasesOfRepository : findHelmReleases)(namespace, context),
  chartsIn: chartsOfHelmReleases,
  judge({object: release, wanted}, context) {
    if (release.apiVersion?.endsWith(`/${TOO_OLD_VERSION}`)) throw tooOld(release)
    const source = readChartSource(release, context.view)
    const target =
      wanted.type === 'chart'
        ? targetFor(release, source, wanted.chart, context.goal.version)
        : ownTarget(release, source)
    const {lacking, fetched} = awaitCommit(release, source, wanted, context)
    const standing = lacking ?? {...climb(release, source, target, context), ...fetched}
    const isAtRest = standing.state === 'rolled_out' || standing.state === 'failed' || standing.attemptFailed
    const behind = lacking ?? (isAtRest ? awaitValues(release, context) : undefined)
    const contents = contentsOf(release, target)
    return {
      chart: wanted.type === 'chart' ? wanted.chart : chartNameOf(release),
      source: describe(source.ref),
      follows: source.follows,
      runningVersion: runningVersion(release),
      ...(behind ?? standing),
      contents: behind ? {...contents, holds: 'previous'} : contents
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
