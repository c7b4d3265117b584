import {describe, expect, test} from '@jest/globals'
import {
  artifactGenerator,
  externalArtifact,
  pushedArtifact,
  type GeneratorOptions
} from '../../../fixtures/artifacts.js'
import {COMMIT, LATER, OLD} from '../../../fixtures/commits.js'
import {WANTED} from '../../../fixtures/common.js'
import {digestOf, helmRelease, ociRepository} from '../../../fixtures/flux.js'
import {deploy} from '../../../fixtures/helm-controller.js'
import {apply, gitRepository, kustomization} from '../../../fixtures/kustomization.js'
import {after, ago} from '../../../fixtures/story.js'
import {MINUTE} from '../../../judge/waiting.js'
import {shaOf} from '../../../lab/github.js'
import {mergePatch, type Manifest} from '../../../lab/manifest.js'
import {readerOf, REVERT, tracing} from './parts.js'

const fetchedAt = Date.now() - 5_000
const git = (fetched: string, name = 'config') => gitRepository({fetched, fetchedAt, name})
const ranOn = (commit: string, content: string, more: Partial<GeneratorOptions> = {}, patch: object = {}) =>
  artifactGenerator({content, ranOn: [git(commit)], at: fetchedAt - (commit === OLD ? MINUTE : 0), ...more}, patch)
const applied = (content: string, origin: string | null = null) => {
  const artifact = externalArtifact(content, origin)
  return [artifact, readerOf(artifact)]
}
const FAILED: Partial<GeneratorOptions> = {ready: [false, 'BuildFailed', 'no files match'], at: Date.now()}
const root = after(kustomization({name: 'root'}), apply(COMMIT))

describe.each([
  ['with an origin revision', (commit: string) => commit],
  ['without one', () => null]
])('an ExternalArtifact %s', (_name, origin) => {
  test('is waited for at each step', () => {
    const waiting = tracing([git(OLD), ranOn(OLD, 'old'), ...applied('old', origin(OLD))])
    const [artifact, reader] = applied('new', origin(COMMIT))
    const seen = [
      waiting.see(),
      waiting.see(git(COMMIT)),
      waiting.see(ranOn(OLD, 'old', {ready: ['Unknown', 'Progressing']})),
      waiting.see(artifact, ranOn(COMMIT, 'new')),
      waiting.see(reader)
    ]
    const texts = ['still holds', 'has not made', 'has not made', 'has not started', '1 deployment runs']
    expect(seen.map(({reason}) => reason)).toEqual(texts.map(text => expect.stringContaining(text)))
  })

  test('passes at once if the commit did not change it', () => {
    expect(tracing([git(COMMIT), ranOn(COMMIT, 'old'), ...applied('old', origin(COMMIT))]).see().verdict).toBe(
      'rolled_out'
    )
  })

  test.each<[string, Manifest, string]>([
    ['never runs', ranOn(OLD, 'old'), 'timeout'],
    ['fails on the commit', ranOn(OLD, 'old', FAILED), 'rollout_failed'],
    ['has failed since before the commit', ranOn(OLD, 'old', {...FAILED, at: fetchedAt - MINUTE}), 'timeout'],
    ['cannot download its source', ranOn(OLD, 'old', {...FAILED, ready: [false, 'SourceFetchFailed']}), 'timeout']
  ])('is not given up for lost when its generator %s', (_title, generator, verdict) => {
    const waiting = tracing([git(COMMIT), root, generator, ...applied('old', origin(OLD))])
    expect([waiting.see(), waiting.after(20 * MINUTE), waiting.atDeadline()].map(each => each.verdict)).toEqual([
      'pending',
      'pending',
      verdict
    ])
  })

  test.each<[string, Manifest]>([
    ['has not seen its new spec', ranOn(COMMIT, 'new', {}, {metadata: {generation: 2}})],
    ['has failed on its new spec', ranOn(COMMIT, 'new', FAILED)],
    ['is at work on its new spec', ranOn(COMMIT, 'new', {ready: ['Unknown', 'Progressing']})],
    ['lists a newer artifact than was read', ranOn(COMMIT, 'newer')]
  ])('of the commit is waited for when its generator %s', (_title, generator) => {
    expect(tracing([git(COMMIT), generator, ...applied('new', origin(COMMIT))]).see().verdict).toBe('pending')
  })

  test('brings a revert with it', () => {
    const waiting = tracing([git(LATER), ranOn(LATER, 'old'), ...applied('old', origin(LATER))])
    waiting.cluster.facts.commitsSince = REVERT
    expect(waiting.see().reason).toContain('was reverted by')
  })
})

describe('a generator', () => {
  test.each([
    [COMMIT, 'rolled_out'],
    [OLD, 'timeout']
  ])('that fails on a later commit after making the artifact of %s: %s', (commit, verdict) => {
    const given = [git(LATER), ranOn(commit, 'one', FAILED), ...applied('one', commit)]
    expect(tracing(given).atDeadline().verdict).toBe(verdict)
  })

  test('whose digest differs for another reason counts once it has been at rest for a while', () => {
    const generator = ranOn(COMMIT, 'new', {at: Date.now()}, {status: {observedSourcesDigest: digestOf('moved')}})
    const waiting = tracing([git(COMMIT), generator, ...applied('new')])
    expect([waiting.see(), waiting.after(MINUTE)].map(({verdict}) => verdict)).toEqual(['pending', 'rolled_out'])
  })

  test('is asked to reconcile only if it does not start by itself', () => {
    const waiting = tracing([git(COMMIT), ranOn(OLD, 'old'), ...applied('old')], {reconcile: true})
    const asked = [waiting.see(), waiting.after(2000)].map(({reconcileRequests: [first]}) => first?.resource.kind)
    expect(asked).toEqual([undefined, 'ArtifactGenerator'])
  })

  test('that is disabled leaves its readers behind', () => {
    const disabled = {metadata: {annotations: {'source.extensions.fluxcd.io/reconcile': 'Disabled'}}}
    const {deployer} = tracing([git(COMMIT), ranOn(OLD, 'old', {}, disabled), ...applied('old')]).see()
    expect(deployer).toMatchObject({state: 'suspended', message: 'ArtifactGenerator apps/split is disabled'})
  })

  test('that copies only from another source does not tie the artifact to the repository', () => {
    const generator = artifactGenerator({content: 'a', ranOn: [git(OLD), ociRepository()], copies: ['web']})
    const {deployments, verdict} = tracing([git(COMMIT), ociRepository(), root, generator, ...applied('a')]).see()
    expect([verdict, deployments.length]).toEqual(['rolled_out', 1])
  })

  test.each<[string, string, string, string]>([
    ['waits for the slower', OLD, OLD, 'pending'],
    ['waits for a run on both, although the origin names the commit', COMMIT, OLD, 'pending'],
    ['passes after that run', COMMIT, COMMIT, 'rolled_out']
  ])('with two sources of the repository %s', (_title, holds, wasRunOn, verdict) => {
    const generator = artifactGenerator({content: 'a', ranOn: [git(COMMIT), git(wasRunOn, 'second')]})
    expect(tracing([git(COMMIT), git(holds, 'second'), generator, ...applied('a', COMMIT)]).see().verdict).toBe(verdict)
  })

  test('does not wait for a source that is pinned elsewhere beside one that follows', () => {
    const sources = [gitRepository({name: 'base', fetched: OLD, ref: {tag: 'v1.0.0'}}), git(COMMIT)]
    const generator = artifactGenerator({content: 'a', ranOn: sources})
    expect(tracing([...sources, generator, ...applied('a')]).see().verdict).toBe('rolled_out')
  })

  test('brings a revert that only one of its sources has', () => {
    const sources = [git(COMMIT), git(LATER, 'second')]
    const waiting = tracing([...sources, artifactGenerator({content: 'a', ranOn: sources}), ...applied('a')])
    waiting.cluster.facts.commitsSince = REVERT
    expect(waiting.see().verdict).toBe('rollout_failed')
  })

  test('of a repository that includes ours has to run again, whatever the origin says', () => {
    const including = (digest: string) =>
      gitRepository(
        {name: 'outer', url: 'https://example.net/fleet', fetched: shaOf('theirs')},
        {
          spec: {include: [{repository: {name: 'config'}}]},
          status: {artifact: {digest}, includedArtifacts: [git(COMMIT).status.artifact]}
        }
      )
    const generator = artifactGenerator({content: 'a', ranOn: [including('before')]})
    expect(tracing([git(COMMIT), including('after'), generator, ...applied('a', COMMIT)]).see().verdict).toBe('pending')
  })

  test('of a pushed artifact waits for the push', () => {
    const generator = artifactGenerator({content: 'a', ranOn: [pushedArtifact(OLD)]})
    expect(tracing([pushedArtifact(OLD), generator, ...applied('a')]).atDeadline().verdict).toBe('unverified')
  })

  test('that reads its own artifact comes to an end', () => {
    const generator = artifactGenerator({content: 'a', ranOn: [externalArtifact('a')]})
    expect(tracing([git(COMMIT), root, generator, ...applied('a')]).see().verdict).toBe('rolled_out')
  })
})

describe("an artifact that takes another source's revision", () => {
  const chart = ociRepository()
  const artifact = externalArtifact('new', null, {status: {artifact: {revision: chart.status.artifact.revision}}})
  const generator = artifactGenerator({content: 'new', ranOn: [git(COMMIT), chart]})
  const borrowing = mergePatch(generator, {spec: {artifacts: [{...generator.spec.artifacts[0], revision: '@web'}]}})
  const given = [git(COMMIT), chart, borrowing, artifact]

  test("waits for its Kustomization's next run", () => {
    const run = (ms: number) => after(kustomization({source: artifact}), ago(ms, apply(chart.status.artifact.revision)))
    const waiting = tracing([...given, run(MINUTE)])
    expect(waiting.see().reason).toContain('has not applied the changed ExternalArtifact apps/apps')
    expect(waiting.see(run(-MINUTE)).verdict).toBe('rolled_out')
  })

  test('leaves a HelmRelease unverified', () => {
    const release = after(helmRelease(), ago(MINUTE, deploy(WANTED)))
    const reader = mergePatch(release, {spec: {chartRef: {kind: 'ExternalArtifact', name: 'apps'}}})
    const seen = tracing([...given, reader]).see()
    expect(seen).toMatchObject({verdict: 'unverified', reason: expect.stringContaining('Remove `revision`')})
  })
})

describe('when ArtifactGenerators may not be read', () => {
  const denied = (...given: Manifest[]) => tracing([git(COMMIT), ...given]).cannotRead('forbidden', 'ArtifactGenerator')

  test.each<[string, Manifest[], string[]]>([
    ['nothing reads an ExternalArtifact', [root], ['rolled_out', 'rolled_out']],
    ['the origin is the commit', applied('a', COMMIT), ['rolled_out', 'rolled_out']],
    ['the origin is a later commit', applied('a', LATER), ['rolled_out', 'rolled_out']],
    ['the origin is an earlier commit', applied('a', OLD), ['pending', 'unverified']],
    ['there is no origin', [root, ...applied('a')], ['unverified', 'unverified']],
    ["the origin is another repository's", [root, ...applied('a', shaOf('other'))], ['unverified', 'unverified']],
    ['there is no origin, and no other deployment', applied('a'), ['pending', 'unverified']]
  ])('and %s', (_name, given, verdicts) => {
    const waiting = denied(...given)
    const seen = [waiting.see(), waiting.after(5 * MINUTE)]
    expect(seen.map(({verdict}) => verdict)).toEqual(verdicts)
    if (verdicts[1] === 'unverified') expect(seen[1].reason).toMatch(/cannot list artifactgenerators.*Grant that/)
  })
})
