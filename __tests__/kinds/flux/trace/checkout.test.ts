import {describe, expect, test} from '@jest/globals'
import {COMMIT, LATER, OLD, REPOSITORY_URL} from '../../../fixtures/commits.js'
import {condition} from '../../../fixtures/common.js'
import {ociRepository} from '../../../fixtures/flux.js'
import {apply, gitRepository, kustomization, revisionAt} from '../../../fixtures/kustomization.js'
import type {GitRepositoryOptions} from '../../../fixtures/kustomization.js'
import {after, ago} from '../../../fixtures/story.js'
import {MINUTE} from '../../../judge/waiting.js'
import {shaOf} from '../../../lab/github.js'
import {mergePatch, type Manifest} from '../../../lab/manifest.js'
import {readerOf, REVERT, tracing, web} from './parts.js'

const root = (...objects: Manifest[]) => [gitRepository(), after(kustomization({name: 'root'}), apply(COMMIT, objects))]

describe('a mirror', () => {
  const mirror = (fetched: string, options: GitRepositoryOptions = {}) =>
    gitRepository({
      name: 'mirror',
      url: 'https://git.example.net/mirrors/copy',
      ref: {branch: 'trunk'},
      fetched,
      ...options
    })
  const failure = {reason: 'InvalidCommitSignature', message: `signature verification of commit '${COMMIT}' failed`}
  const namesake = {url: 'https://git.example.net/mirrors/Shop.git'}

  test.each<[string, Manifest, string, string | undefined]>([
    ['holds the commit, which is not applied yet', mirror(COMMIT), OLD, 'progressing'],
    ['holds the commit, which is applied', mirror(COMMIT), COMMIT, 'rolled_out'],
    ['fails on the commit', mirror(OLD, {failure}), OLD, 'progressing'],
    ['is pinned to the commit', mirror(OLD, {ref: {commit: COMMIT}}), OLD, 'progressing'],
    ['has our name and a later commit', mirror(LATER, namesake), OLD, 'progressing'],
    ["has our name and another repository's commit", mirror(shaOf('other'), namesake), OLD, undefined],
    ['has never named the commit', mirror(OLD), OLD, undefined]
  ])('that %s', (_name, source, applied, state) => {
    const {deployments} = tracing([source, readerOf(mirror(applied)), ...root()]).see()
    expect(deployments.find(({name}) => name === 'web')?.state).toBe(state)
  })

  test('stays one while it tries again, and when it moves on to a revert', () => {
    const waiting = tracing([mirror(OLD, {failure}), readerOf(mirror(OLD)), ...root()])
    waiting.cluster.facts.commitsSince = REVERT
    const seen = [waiting.see(), waiting.see(mirror(OLD)), waiting.see(mirror(LATER), readerOf(mirror(LATER)))]
    expect(seen.map(({verdict}) => verdict)).toEqual(['pending', 'pending', 'rollout_failed'])
  })

  test.each([
    ['other names', 'cart', 0],
    ['our name', 'shop', 20]
  ])('is looked for among repositories of %s with few questions', (_title, name, questions) => {
    const others = Array.from({length: 40}, (_, index) => {
      const source = mirror(shaOf(`${index}`), {name: `r${index}`, url: `https://git.example.net/${index}/${name}`})
      return [source, kustomization({name: `k${index}`, source})]
    })
    const waiting = tracing([...others.flat(), ...root()])
    expect([waiting.see().verdict, waiting.see().verdict]).toEqual(['rolled_out', 'rolled_out'])
    expect(waiting.questions.size).toBe(questions)
  })
})

describe('a GitRepository that includes the repository', () => {
  const theirs = shaOf('theirs')
  const outer = (included: string, patch: object = {}) => {
    const include = [{repository: {name: 'absent'}}, {repository: {name: 'config'}}]
    const includedArtifacts = [{revision: revisionAt(theirs)}, {revision: revisionAt(included)}]
    const source = gitRepository({name: 'outer', url: `${REPOSITORY_URL}-fleet`, fetched: theirs}, patch)
    return mergePatch(source, {spec: {include}, status: {includedArtifacts}})
  }
  const ran = (ms: number) => after(kustomization({source: outer(OLD)}), ago(ms, apply(theirs, [web])))

  test('is waited for, and then a run of its reader, which Flux does not wake', () => {
    const waiting = tracing([gitRepository({fetched: OLD}), outer(OLD), ran(MINUTE)], {reconcile: true})
    const seen = [waiting.see(), waiting.see(gitRepository()), waiting.see(outer(COMMIT)), waiting.after(2000)]
    expect(seen.map(({reason, reconcileRequests: [first]}) => [reason, first?.name])).toEqual([
      [expect.stringContaining('still holds'), 'config'],
      [expect.stringContaining('has not included'), 'outer'],
      [expect.stringContaining('has not applied the changed GitRepository apps/outer'), undefined],
      [expect.anything(), 'web']
    ])
    expect(waiting.see(ran(-MINUTE)).verdict).toBe('rolled_out')
  })

  test('is waited for until it has seen its new spec', () => {
    const given = [gitRepository(), outer(COMMIT, {metadata: {generation: 2}}), ran(-MINUTE)]
    expect(tracing(given).see().verdict).toBe('pending')
  })
})

describe.each<[string, (patch: object) => Manifest]>([
  ['GitRepository of the repository', patch => gitRepository({name: 'own'}, patch)],
  [
    'GitRepository of another',
    patch => gitRepository({name: 'own', url: 'https://example.net/a', fetched: OLD}, patch)
  ],
  ['OCIRepository', patch => ociRepository({}, patch)],
  ['Bucket', patch => ({...ociRepository({}, patch), kind: 'Bucket'})],
  ['ExternalArtifact', patch => ({...ociRepository({}, patch), kind: 'ExternalArtifact'})]
])('a %s that keeps its old artifact', (_kind, make) => {
  const at = (observedGeneration: number, type: string, status: boolean, reason: string) => ({
    ...condition(type, status, reason, 'it is wrong'),
    observedGeneration
  })
  test.each<[string, object[], string]>([
    ['has stalled on its spec', [at(2, 'Stalled', true, 'Refused'), at(2, 'Ready', false, 'Refused')], 'pending'],
    ['is trying again after a stall', [at(2, 'Ready', false, 'URLInvalid')], 'pending'],
    [
      'stalled on an earlier spec',
      [at(1, 'Stalled', true, 'Refused'), at(2, 'Ready', true, 'Succeeded')],
      'rolled_out'
    ],
    ['has an outage after fetching its spec', [at(2, 'Ready', false, 'AuthenticationFailed')], 'rolled_out']
  ])('and %s', (_name, conditions, verdict) => {
    const source = make({metadata: {generation: 2}, status: {observedGeneration: 2, conditions}})
    expect(tracing([source, readerOf(source), ...root(readerOf(source))]).see().verdict).toBe(verdict)
  })
})
