// Which build of a version a release has, without what Flux adds to tell builds apart.
import {notFollowing, type Build, type Status} from '../../../judge/api/index.js'
import {isVersion, metadataOf, sameVersion} from '../../../versions/version.js'
import {reconcileRequest, suspension} from '../common.js'
import {helmCharts, helmRepositories, isPolled, ociRepositories, revisionOf, SOURCE_KINDS} from '../sources.js'
import type {Source} from '../sources.js'
import {splitRevision, type ChartSource} from './chart-source.js'
import type {HelmRelease} from './resource.js'
import {attemptedVersion, deployedEntry} from './status.js'

const DIGEST_SUFFIX = /^[\da-f]{12}$/

interface Identity {
  /** What follows the `+` as Flux writes it. */
  suffix: string
  digest: string | undefined
}

/** For the version that the release is judged by. `wanted` is as the user wrote it. */
export function buildOf(release: HelmRelease, source: ChartSource, version: string, wanted: string): Build | undefined {
  const own = ownSource(source)
  const identity = own && (isNext(release, source, version) ? offered(own) : deployed(release, version))
  if (!identity) return undefined
  const {suffix, digest} = identity
  const address = addressOf(source)
  // The user may have copied the version from Flux, suffix and all.
  const isCopied = suffix !== '' && suffix === metadataOf(wanted)
  return {
    version,
    metadata: isCopied ? suffix : publishedMetadata(suffix, source),
    fetched: address && digest ? {address, digest} : undefined,
    refetch: source.chain.flatMap(each =>
      SOURCE_KINDS.filter(({kind}) => kind === each.kind && isPolled(each)).map(kind => reconcileRequest(kind, each))
    ),
    stuck: whyStuck(release, source, wanted)
  }
}

/** What the publisher wrote after the `+` of the chart version to which Flux gives this suffix, if that can be told. */
export function publishedMetadata(suffix: string, source: ChartSource): string | undefined {
  const own = ownSource(source)
  if (!own) return undefined
  if (own.kind === helmCharts.kind) return isRepackaged(own) ? undefined : suffix
  if (!DIGEST_SUFFIX.test(suffix)) return suffix
  const {tag, digest} = splitRevision(revisionOf(own))
  return suffix === shortDigest(digest) && isVersion(tag) ? metadataOf(tag) : undefined
}

function ownSource({chain, ref}: ChartSource): Source | undefined {
  return chain.findLast(({kind}) => kind === ref.kind)
}

/** Whether the source's artifact is the build that the release has, or is about to load. */
function isNext(release: HelmRelease, {artifact}: ChartSource, version: string): boolean {
  if (!artifact) return false
  if (artifact.unloaded) return artifact.version === version && !release.spec.suspend
  return sameVersion(artifact.version || attemptedVersion(release), version)
}

function offered(source: Source): Identity {
  const revision = revisionOf(source)
  if (source.kind === helmCharts.kind) return {suffix: metadataOf(revision), digest: source.status?.artifact?.digest}
  const {digest} = splitRevision(revision)
  return {suffix: digest ? shortDigest(digest) : metadataOf(revision), digest}
}

function deployed(release: HelmRelease, version: string): Identity | undefined {
  const {chartVersion = ''} = deployedEntry(release) ?? {}
  // A rollback does not record the digest, but the revision that it went back to has.
  const digest = release.status?.history?.find(
    entry => entry.chartVersion === chartVersion && entry.ociDigest
  )?.ociDigest
  return sameVersion(chartVersion, version)
    ? {suffix: metadataOf(chartVersion), digest: digest && splitRevision(digest).digest}
    : undefined
}

function shortDigest(digest: string): string {
  return digest.slice(digest.indexOf(':') + 1).slice(0, 12)
}

/** Flux then puts the HelmChart's generation or the commit in place of the metadata, and makes a new archive. */
function isRepackaged({spec: {valuesFiles = [], reconcileStrategy, sourceRef}}: Source): boolean {
  return valuesFiles.length > 0 || (reconcileStrategy === 'Revision' && sourceRef?.kind !== helmRepositories.kind)
}

/** Set where the digest is the one that the address itself gives. A HelmChart does not keep that of an OCI manifest. */
function addressOf({chain: [first, chart]}: ChartSource): string | undefined {
  const isAsPublished = first?.kind === helmRepositories.kind && chart !== undefined && !isRepackaged(chart)
  return isAsPublished || first?.kind === ociRepositories.kind ? first.spec.url : undefined
}

function whyStuck(release: HelmRelease, {chain, selector, outdated}: ChartSource, wanted: string): Status | undefined {
  // A tag names one build, whereas a HelmChart takes a plain version for any build of it.
  const isOtherTag =
    selector.type === 'pin' &&
    chain[0]?.kind === ociRepositories.kind &&
    metadataOf(wanted) !== '' &&
    metadataOf(selector.version) === ''
  if (!outdated && (selector.type === 'fixed' || isOtherTag)) {
    return notFollowing(`is pinned to ${selector.follows}`, 'Change the pin to the build that was released.')
  }
  const stopped = chain.find(({spec}) => spec.suspend)
  if (!release.spec.suspend && !stopped) return undefined
  return {...suspension(release, release.spec.suspend ? undefined : stopped), asksForChange: selector.type === 'pin'}
}
