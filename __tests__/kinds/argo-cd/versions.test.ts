import {describe, expect, test} from '@jest/globals'
import {application, compare, edit, failComparison, failHook, gitSource, helmSource} from '../../fixtures/argo-cd.js'
import {ociSource, REFRESH_ANNOTATION, REMOTE, startSync, sync} from '../../fixtures/argo-cd.js'
import {COMMIT, LATER, OLD, REPOSITORY_URL, short} from '../../fixtures/commits.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {digestOf} from '../../fixtures/flux.js'
import {after, type Move} from '../../fixtures/story.js'
import {deployment} from '../../fixtures/workloads.js'
import {waitingForCommit} from '../../judge/revision.js'
import {Waiting} from '../../judge/waiting.js'
import {web} from './evidence.js'

const MIRROR = 'https://git.example.com/mirror/shop.git'
const digest = digestOf(WANTED)
const labelled = (version: string) => deployment({}, {metadata: {labels: {'helm.sh/chart': `web-${version}`}}})
const at = (source: object, revision: string, ...moves: Move[]) =>
  after(application(source), sync(revision, [web]), ...moves)

describe('the version of a source', () => {
  test.each<[string, object, string, string, string]>([
    ['oci:// with a chart', {...ociSource(WANTED), chart: 'web'}, digest, '', 'rolled_out'],
    ['1.2, labelled with it', helmSource('1.2'), '1.2', WANTED, 'rolled_out'],
    ['1, labelled with a later one', helmSource('1'), '1', '1.3.0', 'rolled_out'],
    ['1, labelled with the one before', helmSource('1'), '1', PREVIOUS, 'pending'],
    ['1.2, not labelled', helmSource('1.2'), '1.2', '', 'unverified'],
    ['the floating OCI tag 1.2', ociSource('1.2'), digest, WANTED, 'rolled_out'],
    ['the release tag', gitSource('v1.2.0', 'web'), COMMIT, '', 'rolled_out'],
    ['the release tag, with the chart before in it', gitSource('v1.2.0', 'web'), COMMIT, PREVIOUS, 'not_applicable'],
    ['an earlier release tag', gitSource('v1.1.0', 'web'), OLD, '', 'not_applicable'],
    ["another repository's tag", gitSource('v1.2.0', 'web', MIRROR), OLD, '', 'unverified'],
    ["another chart's tag", gitSource('api-1.2.0', 'web'), OLD, '', 'unverified'],
    ['a branch that is named like a tag', gitSource('release/web-1.2.0', 'web'), OLD, '', 'unverified']
  ])('%s', (_name, source, revision, label, verdict) => {
    expect(new Waiting([labelled(label), at(source, revision)], {repositoryUrl: REPOSITORY_URL}).see().verdict).toBe(
      verdict
    )
  })

  test("a short one needs a hard refresh, past Argo CD's cache of manifests", () => {
    const {reconcileRequests} = new Waiting([labelled(PREVIOUS), at(helmSource('1'), '1')], {reconcile: true}).see()
    expect(reconcileRequests).toMatchObject([{annotation: REFRESH_ANNOTATION, value: 'hard'}])
  })

  test.each<[string, object, Move[]]>([
    ['a workload is rolling', deployment({updated: 1}), []],
    ['a hook has failed', web, [startSync(), failHook(), compare(COMMIT, 'Synced')]],
    ['it is Degraded on another cluster', web, [edit(REMOTE), compare(COMMIT, 'Synced', {health: 'Degraded'})]]
  ])('one that cannot be told does not pass under allow-unverified while %s', (_name, workload, moves) => {
    const objects = [workload as typeof web, at(gitSource('main', 'web'), COMMIT, ...moves)]
    expect(new Waiting(objects, {allowUnverified: true}).see().verdict).toBe('pending')
  })

  test('one that cannot be told does not speak for another source that is behind', () => {
    const app = after(application([gitSource('main', 'web'), helmSource()]), sync([COMMIT, PREVIOUS], [web]))
    expect(new Waiting([web, app]).see().reason).toContain('still sees 1.1.0')
  })
})

describe('the build of a version', () => {
  test.each<[string, object, string, string, string]>([
    ['is the one asked for', helmSource(), '1.2.0+build.42', '', 'rolled_out'],
    ['is another', helmSource(), '1.2.0+build.41', '', 'pending'],
    ['has no metadata', helmSource(), WANTED, '', 'pending'],
    ['is hidden by a pin', helmSource(WANTED), WANTED, '', 'rolled_out'],
    ['is another in an OCI tag', ociSource('1.2.0_build.41'), digest, '', 'pending'],
    ['is another in the labels', ociSource('1.x'), digest, '1.2.0_build.41', 'pending']
  ])('%s', (_name, source, revision, label, verdict) => {
    expect(new Waiting([labelled(label), at(source, revision)], {version: '1.2.0+build.42'}).see().verdict).toBe(
      verdict
    )
  })

  test('is refreshed when its tag has been pushed again', () => {
    const published = {address: ociSource(WANTED).repoURL, digest: digestOf('again')}
    const target = {type: 'chart', name: 'web', version: WANTED, named: true, repository: '', published} as const
    const waiting = new Waiting([web, at(ociSource(WANTED), digest)], {targets: [target], reconcile: true})
    waiting.cluster.facts.digest = published.digest
    expect(waiting.see()).toMatchObject({
      reason: expect.stringContaining('pushed again'),
      reconcileRequests: [{annotation: REFRESH_ANNOTATION}]
    })
    expect(waiting.see(at(ociSource(WANTED), published.digest)).verdict).toBe('rolled_out')
  })
})

describe('a source at another address, in a wait for a commit', () => {
  const mirror = (ref = 'main') => gitSource(ref, 'deploy', MIRROR)
  test.each<[string, object, Move[], string | undefined]>([
    ['a mirror that has synced it', mirror(), [sync(COMMIT)], 'rolled_out'],
    ['a mirror that has compared it', mirror(), [sync(OLD), compare(COMMIT, 'OutOfSync')], 'progressing'],
    ['a mirror that cannot render it', mirror(), [sync(OLD), failComparison('bad YAML', COMMIT)], 'failed'],
    ['a mirror that has moved on', mirror(), [sync(COMMIT), sync(LATER)], 'rolled_out'],
    ['a mirror that is pinned to it', mirror(COMMIT), [], 'progressing'],
    ['a repository that never named it', mirror(), [sync(OLD)], undefined],
    ['an artifact tagged with it', ociSource(COMMIT), [sync(digest)], 'rolled_out'],
    [
      'an artifact tagged with it, not synced',
      ociSource(`main-${short(COMMIT)}`),
      [compare(digest, 'OutOfSync')],
      'progressing'
    ],
    ['a chart whose version names it', helmSource('>=0.0.0-0'), [sync(`1.2.0-3-g${short(COMMIT)}`)], 'rolled_out'],
    ['an artifact tagged with another', ociSource(`sha-${short(OLD)}`), [sync(digest)], undefined],
    ['an artifact whose tag shares a few digits', ociSource(`b-${COMMIT.slice(0, 4)}`), [sync(digest)], undefined]
  ])('%s', (_name, source, moves, state) => {
    expect(waitingForCommit([after(application(source), ...moves)], {failFast: true}).see().deployer?.state).toBe(state)
  })
})

test('an artifact with the commit does not stand in for a source in the repository that is behind', () => {
  const app = after(application([ociSource(COMMIT), gitSource()]), sync([digest, OLD]))
  expect(waitingForCommit([app]).see().verdict).toBe('pending')
})

test('a mirror stays one when it moves on without having synced the commit', () => {
  const app = after(application(gitSource('main', 'deploy', MIRROR)), sync(OLD), compare(COMMIT, 'OutOfSync'))
  const waiting = waitingForCommit([app])
  waiting.see()
  expect(waiting.see(after(app, sync(LATER))).verdict).toBe('rolled_out')
})
