import {describe, expect, test} from '@jest/globals'
import {CHART, PREVIOUS, WANTED} from '../../../fixtures/common.js'
import {digestOf, helmChart, helmRelease, helmRepository} from '../../../fixtures/flux.js'
import {deploy, stall} from '../../../fixtures/helm-controller.js'
import {after, editSpec, type Move} from '../../../fixtures/story.js'
import type {Manifest} from '../../../lab/manifest.js'
import {clusterOf, doesNotFollow, GREEN, isSuspended, look, testCases, waits} from '../../outcome.js'
import {CHANGED, failing, oci, patch, ran, release, revision, rolledBack, source, SUSPEND} from './parts.js'

const [OLD, NEW] = ['1.2.0+build.41', '1.2.0+build.42']
const ASKED = {version: NEW}
const PASSES = {verdict: 'rolled_out'}
const suspend = editSpec({suspend: true})

function fromChart(fetched: string, spec: object, ...moves: Move[]): Manifest[] {
  const chart = helmChart({fetched}, {spec})
  return [helmRepository(), chart, after(helmRelease({source: chart}), ...moves)]
}
const untracked: Move = (object, at) =>
  patch({status: {history: [{...object.status.history[0], chartVersion: OLD}]}})(object, at)
const tagged = (version: string) => oci(version, {ref: {tag: version.replace('+', '_')}})
const git = source('GitRepository', 'main@sha1:aaaa')
const FROM_GIT = {sourceRef: {kind: 'GitRepository', name: git.metadata.name}}

// prettier-ignore
describe('build metadata', () => testCases([
  ['that is the wanted one', fromChart(NEW, {}, ran(NEW)), GREEN, ASKED],
  ['that differs', fromChart(OLD, {}, ran(OLD)), {...waits(/has 1.2.0\+build.41, not the build \+build.42/), requests: ['HelmRepository charts', 'HelmChart web']}, {...ASKED, reconcile: true}],
  ['that is missing', fromChart(WANTED, {}, ran(WANTED)), waits(/has 1.2.0, not the build/), ASKED],
  ['that nobody asked about', fromChart(OLD, {}, ran(OLD)), GREEN],
  ['that is fetched, but not deployed', fromChart(NEW, {}, ran(OLD)), waits(/another build of 1.2.0 is fetched/), ASKED],
  ['of a build that failed', fromChart(OLD, {}, ran(PREVIOUS), failing(OLD), stall()), waits(/not the build/), ASKED],
  ['of what runs, while the source has gone on', fromChart('1.3.0', {}, ran(OLD), rolledBack('1.3.0'), stall()), waits(/build.41/), ASKED],
  ['that Flux replaced for valuesFiles', fromChart('1.2.0+3', {valuesFiles: ['prod.yaml']}, ran('1.2.0+3')), GREEN, ASKED],
  ['that Flux replaced with the commit', [git, ...fromChart('1.2.0+aaaaaaaaaaaa', {...FROM_GIT, reconcileStrategy: 'Revision'}, ran('1.2.0+aaaaaaaaaaaa'))], GREEN, ASKED],
  ['that Flux keeps from a Helm repository, whatever the strategy', fromChart(OLD, {reconcileStrategy: 'Revision'}, ran(OLD)), waits(/build.41/), ASKED],
  ['in a tag', [oci(NEW), release(ran(NEW))], GREEN, ASKED],
  ['in another tag', [oci(OLD), release(ran(OLD))], waits(/build.41/), ASKED],
  ['that a floating tag does not tell', [oci(WANTED, {ref: {tag: 'latest'}}, revision(`latest@${digestOf(WANTED)}`)), release(ran(WANTED))], GREEN, ASKED],
  ["that the user copied from Flux's status", [oci(), release(ran(WANTED))], GREEN, {version: release(ran(WANTED)).status.lastAttemptedRevision}],
  ['that Flux keeps when it tracks no digests', [oci('1.3.0'), release(ran(WANTED), untracked, rolledBack('1.3.0'), stall())], waits(/build.41/), ASKED],
  ["that is not read from a later version's tag", [oci('1.3.0+build.50'), release(ran(NEW), rolledBack('1.3.0+build.50'), stall())], PASSES, ASKED],
  ["that a HelmChart's plain pin may yet fetch", fromChart(OLD, {version: WANTED}, ran(OLD)), waits(/not the build/), ASKED],
  ['in a pin', [tagged(NEW), release(ran(NEW))], GREEN, ASKED],
  ['in a pin at another build', [tagged(OLD), release(ran(OLD))], doesNotFollow(/pinned to 1.2.0\+build.41, not 1.2.0\+build.42/), ASKED],
  ["in a HelmChart's pin at another build", fromChart(OLD, {version: OLD}, ran(OLD)), doesNotFollow(/pinned/), ASKED],
  ['that a pinned tag lacks', [tagged(WANTED), release(ran(WANTED))], doesNotFollow(/pinned to tag 1.2.0/), ASKED],
  ['in a pin, when nobody asked about it', [tagged(OLD), release(ran(OLD))], GREEN],
  ['of a suspended copy that never asked', fromChart(OLD, {}, ran(OLD), suspend), isSuspended(/build.41.*suspended/), ASKED],
  ['that only the source of a suspended copy has', [oci(NEW), release(ran(OLD), suspend)], isSuspended(/suspended/), ASKED],
  ['behind a suspended source', [oci(OLD, {}, SUSPEND), release(ran(OLD))], isSuspended(/OCIRepository.*suspended/), ASKED],
  ['that a suspended copy is pinned to', [tagged(NEW), release(ran(OLD), suspend)], waits(/suspended, with a change/), ASKED],
  ['that a suspended source is pinned to', [oci(OLD, {ref: {tag: '1.2.0_build.42'}}, SUSPEND), release(ran(OLD))], waits(/suspended, with a change/), ASKED]
]))

describe('the digest in chart-repository', () => {
  const REGISTRY = `oci://registry.example.com/charts/${CHART}`
  const INDEX = 'https://charts.example.com'
  const AGAIN = digestOf('pushed again')
  const PUSHED_AGAIN = waits(/has been pushed again/)
  const ociIndex = (objects: Manifest[]) => [helmRepository({oci: true}), ...objects.slice(1)]

  // prettier-ignore
  test.each<[string, Manifest[], string, string, object]>([
    ['is that of the manifest', [oci(), release(ran(WANTED))], REGISTRY, digestOf(WANTED), GREEN],
    ['is another', [oci(), release(ran(WANTED))], REGISTRY, AGAIN, PUSHED_AGAIN],
    ['is of another address than a mirror', [oci(), release(ran(WANTED))], 'oci://ghcr.io/acme/web', AGAIN, GREEN],
    ['is that of the archive', fromChart(WANTED, {}, ran(WANTED)), INDEX, digestOf(`archive of ${WANTED}`), GREEN],
    ['is that of another archive', fromChart(WANTED, {}, ran(WANTED)), INDEX, AGAIN, PUSHED_AGAIN],
    ['is not that of an archive which Flux has packed again', fromChart('1.2.0+1', {valuesFiles: ['a']}, ran('1.2.0+1')), INDEX, AGAIN, GREEN],
    ['is of a manifest, which a HelmChart does not keep', ociIndex(fromChart(WANTED, {}, ran(WANTED))), REGISTRY, AGAIN, GREEN],
    ["is not compared with a later version's", [oci('1.3.0'), release(deploy('1.3.0'))], REGISTRY, AGAIN, PASSES],
    ['is that of what a rollback restored', [oci('1.3.0'), release(ran(WANTED), rolledBack('1.3.0'), stall())], REGISTRY, digestOf(WANTED), PASSES],
    ['is not that of what a rollback restored', [oci('1.3.0'), release(ran(WANTED), rolledBack('1.3.0'), stall())], REGISTRY, AGAIN, PUSHED_AGAIN],
    ['is only in the source of a suspended copy', [oci(WANTED, {}, revision(`${WANTED}@${AGAIN}`)), release(ran(WANTED), suspend)], REGISTRY, AGAIN, isSuspended(/pushed again.*suspended/)],
    ['is pinned, but not fetched yet', [oci(WANTED, {...CHANGED, ref: {digest: AGAIN}}, revision(digestOf(WANTED))), release(ran(WANTED))], REGISTRY, AGAIN, PUSHED_AGAIN],
    ['is not the pinned one', [oci(WANTED, {ref: {digest: digestOf(WANTED)}}), release(ran(WANTED))], REGISTRY, AGAIN, doesNotFollow(/pinned to digest/)]
  ])('%s', (_title, objects, address, digest, expected) => {
    const cluster = clusterOf(objects)
    cluster.facts.digest = digest
    const target = {type: 'chart', name: CHART, version: WANTED, named: true, repository: '', published: {address, digest}} as const
    expect(look(cluster, {targets: [target]})).toMatchObject(expected)
  })
})
