import {describe, expect, test} from '@jest/globals'
import {artifactRevision, externalArtifact, pushedArtifact} from '../../../fixtures/artifacts.js'
import {COMMIT, LATER, OLD, short} from '../../../fixtures/commits.js'
import {WANTED} from '../../../fixtures/common.js'
import {digestOf, helmRelease, ociRepository} from '../../../fixtures/flux.js'
import {deploy} from '../../../fixtures/helm-controller.js'
import {apply, failRun, gitRepository, kustomization, revisionAt, startRun} from '../../../fixtures/kustomization.js'
import {after} from '../../../fixtures/story.js'
import {MINUTE} from '../../../judge/waiting.js'
import {shaOf} from '../../../lab/github.js'
import {mergePatch, type Manifest} from '../../../lab/manifest.js'
import {readerOf, REVERT, tracing, web} from './parts.js'

const old = pushedArtifact(OLD)
const root = (...objects: Manifest[]) => [gitRepository(), after(kustomization({name: 'root'}), apply(COMMIT, objects))]

describe('an OCI artifact that is pushed with its source and revision', () => {
  test('is waited for until it is pushed, fetched and applied', () => {
    const waiting = tracing([old, readerOf(old)], {reconcile: true})
    const first = waiting.see()
    expect(first.reason).toContain(`still holds an artifact of ${short(OLD)}`)
    expect(first.reconcileRequests).toMatchObject([{resource: {kind: 'OCIRepository'}}])
    expect(waiting.see(pushedArtifact(COMMIT)).reason).toContain('has not started on it')
    expect(waiting.see(readerOf(pushedArtifact(COMMIT))).verdict).toBe('rolled_out')
  })

  test('is unverified when it never comes', () => {
    const waiting = tracing([old, readerOf(old), ...root()])
    expect([waiting.see(), waiting.after(5 * MINUTE)].map(({verdict}) => verdict)).toEqual(['pending', 'unverified'])
  })

  const newSpec = {generation: 2, observedGeneration: 1}
  test.each<[string, Manifest, string, string]>([
    ['has the commit', pushedArtifact(COMMIT), 'rolled_out', ''],
    ['has a later one', pushedArtifact(LATER), 'rolled_out', ''],
    ['names the commit but no source', pushedArtifact(COMMIT, {from: null}), 'rolled_out', ''],
    [
      'names the source as SSH',
      pushedArtifact(OLD, {from: 'git@github.example.com:example/shop.git'}),
      'progressing',
      ''
    ],
    ['has the commit, but not by its new spec', pushedArtifact(COMMIT, newSpec), 'progressing', 'has not fetched'],
    [
      'cannot be pulled',
      pushedArtifact(OLD, {failure: {reason: 'Denied', message: 'no key'}}),
      'progressing',
      'no key'
    ],
    ['follows a range', pushedArtifact(OLD, {ref: {semver: '1.x', tag: '1.0.0'}}), 'progressing', 'still holds'],
    ['was made from a Git tag', pushedArtifact(`v1.0.0@sha1:${OLD}`), 'progressing', 'still holds'],
    ['was made from a named Git tag', pushedArtifact(`refs/tags/blue@sha1:${OLD}`), 'progressing', 'still holds'],
    ['was made from another branch', pushedArtifact(`stable@sha1:${OLD}`), 'not_following', 'branch stable'],
    ['is pinned to a version', pushedArtifact(OLD, {ref: {tag: 'v1.0.0'}}), 'not_following', 'tag v1.0.0'],
    ['is pinned to a digest', pushedArtifact(OLD, {ref: {digest: digestOf('a')}}), 'not_following', 'digest'],
    ['is pinned to its commit', pushedArtifact(OLD, {ref: {tag: `sha-${short(OLD)}`}}), 'not_following', 'pinned'],
    [
      'has just had its pin moved',
      pushedArtifact(OLD, {ref: {tag: 'v2.0.0'}, ...newSpec}),
      'progressing',
      'not fetched'
    ],
    ['is suspended', pushedArtifact(OLD, {}, {spec: {suspend: true}}), 'suspended', 'is suspended']
  ])('%s', (_name, source, state, message) => {
    const {deployer} = tracing([source, readerOf(source)]).see()
    expect(deployer).toMatchObject({state, message: expect.stringContaining(message)})
  })

  test.each<[string, Manifest]>([
    ['is of another repository', pushedArtifact(shaOf('other'), {from: 'https://github.example.com/example/cart'})],
    ['names the repository but no commit, as a chart does', pushedArtifact(null)],
    ['is pinned elsewhere', pushedArtifact(OLD, {ref: {tag: 'v1.0.0'}})]
  ])('one that %s is judged at its own spec, with no wait', (_name, source) => {
    const waiting = tracing([source, readerOf(source), ...root(readerOf(source))])
    expect(waiting.see()).toMatchObject({verdict: 'rolled_out', deployments: [{name: 'root'}]})
  })

  test('stays tied without a source once it has named the commit', () => {
    const [ours, later] = [COMMIT, LATER].map(commit => pushedArtifact(commit, {from: null}))
    const waiting = tracing([ours, readerOf(old), ...root()])
    waiting.cluster.facts.commitsSince = REVERT
    waiting.see()
    expect(waiting.see(later, readerOf(later)).verdict).toBe('rollout_failed')
  })

  test('a revert in it is found', () => {
    const waiting = tracing([pushedArtifact(LATER), readerOf(pushedArtifact(LATER))])
    waiting.cluster.facts.commitsSince = REVERT
    expect(waiting.see()).toMatchObject({verdict: 'rollout_failed', reason: expect.stringContaining('reverted')})
  })

  test.each([
    [COMMIT, 'rolled_out'],
    [OLD, 'pending']
  ])('a later one fails to build after that of %s was applied: %s', (commit, verdict) => {
    const applied = mergePatch(readerOf(pushedArtifact(commit)), {
      status: {lastAppliedOriginRevision: revisionAt(commit)}
    })
    const reader = after(applied, startRun(artifactRevision(LATER)), failRun('BuildFailed'))
    expect(tracing([pushedArtifact(LATER), reader], {failFast: true}).see().verdict).toBe(verdict)
  })

  test('a HelmRelease that reads it is a deployment', () => {
    const chart = (commit: string, fetched: string) =>
      ociRepository({fetched}, {status: {artifact: {metadata: pushedArtifact(commit).status.artifact.metadata}}})
    const waiting = tracing([chart(OLD, '1.1.0'), after(helmRelease(), deploy('1.1.0'))])
    const seen = [waiting.see(), waiting.see(chart(COMMIT, WANTED)), waiting.see(after(helmRelease(), deploy(WANTED)))]
    expect(seen.map(({verdict}) => verdict)).toEqual(['pending', 'pending', 'rolled_out'])
  })

  test('other repositories’ artifacts cost one search and no question', () => {
    const others = Array.from({length: 200}, (_, index) => {
      const source = pushedArtifact(shaOf(`${index}`), {name: `other-${index}`, from: 'https://example.com/a/b'})
      return [source, helmRelease({name: `other-${index}`, source})]
    })
    const waiting = tracing([...others.flat(), ...root(web)])
    expect(waiting.see().verdict).toBe('rolled_out')
    expect(waiting.cluster.asked.filter(({resource}) => resource.kind === 'OCIRepository')).toHaveLength(1)
    expect(waiting.questions.size).toBe(0)
  })

  test('is read by name from a namespace that is not searched', () => {
    const source = pushedArtifact(OLD, {namespace: 'flux-system'})
    expect(tracing([source, readerOf(source), ...root()], {namespaces: ['apps']}).see().verdict).toBe('pending')
  })
})

test.each([
  [OLD, 'progressing'],
  [LATER, 'rolled_out'],
  [shaOf('other'), undefined]
])("another controller's ExternalArtifact of %s is %s", (origin, state) => {
  const source = externalArtifact('one', origin, {spec: {sourceRef: {kind: 'Bundle'}}})
  expect(tracing([source, readerOf(source)]).see().deployer?.state).toBe(state)
})
