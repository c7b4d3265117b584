import {describe, expect, test} from '@jest/globals'
import {
  application,
  compare,
  edit,
  failComparison,
  failHook,
  finishSync,
  gitSource,
  helmSource,
  MANUAL,
  ociSource,
  REMOTE,
  startSync,
  sync
} from '../../fixtures/argo-cd.js'
import {COMMIT, LATER, OLD, REPOSITORY_URL, short} from '../../fixtures/commits.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {digestOf} from '../../fixtures/flux.js'
import {after, ago, type Move} from '../../fixtures/story.js'
import {deployment} from '../../fixtures/workloads.js'
import {MINUTE, Waiting} from '../../judge/waiting.js'
import {waitingForCommit} from '../../judge/revision.js'

const web = deployment()
const labelled = (label: string, name = 'web') => deployment({name}, {metadata: {labels: {'helm.sh/chart': label}}})
const values = {repoURL: REPOSITORY_URL, targetRevision: 'main', ref: 'values'}
const elsewhere = 'https://github.example.com/example/web.git'

describe('finding a chart', () => {
  test.each<[string, object, string, boolean]>([
    [
      'by a path in a registry',
      {repoURL: 'registry.example.com', chart: 'team/web', targetRevision: WANTED},
      'Helm',
      true
    ],
    ['by an OCI address', ociSource(WANTED), 'Helm', true],
    ['by its folder in Git', gitSource('main', 'charts/web/', elsewhere), 'Helm', true],
    ['by the name of a repository that is a chart', gitSource('main', '.', elsewhere), 'Helm', true],
    ["by its label, in any folder of the workflow's repository", gitSource(), 'Helm', true],
    ['not in a folder of plain manifests', gitSource('main', 'web'), 'Kustomize', false],
    ['not under a longer name', helmSource(WANTED, 'web-admin'), 'Helm', false]
  ])('%s', (_name, source, tool, found) => {
    const objects = [labelled('web-1.2.0'), after(application(source), sync(WANTED, [web], {tool}))]
    expect(new Waiting(objects, {repositoryUrl: REPOSITORY_URL}).see().verdict).toBe(
      found ? 'rolled_out' : 'not_applicable'
    )
  })

  test('offers its name for a misspelt one', () => {
    expect(new Waiting([application(helmSource())], {charts: ['webb']}).see().reason).toContain('did you mean web?')
  })

  test('shows no credentials of a URL', () => {
    const source = {...helmSource(), repoURL: 'https://deploy:hunter2@charts.example.com'}
    expect(new Waiting([application(source)]).see().deployer.source).toBe('charts.example.com (web)')
  })
})

describe('several sources', () => {
  const both = [helmSource('1.x', 'cache'), values, helmSource()]
  test.each<[string, object[], Move[], string]>([
    ['another chart has the version', both, [sync([WANTED, OLD, PREVIOUS])], 'progressing'],
    ['all are synced', both, [sync(['3.0.0', OLD, WANTED])], 'rolled_out'],
    [
      'the values have moved on',
      both,
      [sync(['3.0.0', OLD, WANTED]), compare(['3.0.0', COMMIT, WANTED], 'OutOfSync')],
      'progressing'
    ],
    [
      'they were reordered since',
      both,
      [sync(['3.0.0', OLD, WANTED]), edit({spec: {sources: both.toReversed()}})],
      'progressing'
    ],
    [
      'the chart comes twice, once behind',
      [helmSource(), helmSource('^1.0.0')],
      [sync([WANTED, PREVIOUS])],
      'progressing'
    ],
    [
      'the chart comes twice, once pinned',
      [helmSource(PREVIOUS), helmSource()],
      [sync([PREVIOUS, WANTED])],
      'rolled_out'
    ]
  ])('%s', (_name, sources, moves, state) => {
    expect(new Waiting([after(application(sources), ...moves)]).see().deployments).toMatchObject([{state}])
  })

  test('override a single one', () => {
    const overridden = application([helmSource('1.x', 'cache')], {}, {spec: {source: helmSource()}})
    expect(new Waiting([overridden]).see().deployments).toEqual([])
  })
})

describe('a revision that names no version', () => {
  const digest = digestOf(WANTED)
  const git = (ref: string) => gitSource(ref, 'charts/web')
  test.each<[string, object, Move[], string, string, string]>([
    ['an OCI tag', ociSource(WANTED), [sync(digest, [web])], '', 'rolled_out', ''],
    [
      'an OCI tag just moved',
      ociSource(PREVIOUS),
      [sync(digest, [web]), edit({spec: {source: ociSource(WANTED)}})],
      '',
      'progressing',
      'has not compared'
    ],
    [
      'an OCI range at the old version',
      ociSource('1.x'),
      [sync(digest, [web])],
      'web-1.1.0',
      'progressing',
      'labelled with 1.1.0'
    ],
    ['an OCI range at the version', ociSource('1.x'), [sync(digest, [web])], 'web-1.2.0_build.7', 'rolled_out', ''],
    ['an OCI range at a newer one', ociSource('1.x'), [sync(digest, [web])], 'web-1.3.0', 'rolled_out', ''],
    ['an OCI range that excludes it', ociSource('~1.1'), [], '', 'not_following', 'excludes'],
    ['an OCI range without labels', ociSource('1.x'), [sync(digest, [web])], '', 'unverified', 'cannot be told'],
    [
      'a digest of another version',
      ociSource(digest),
      [sync(digest, [web])],
      'web-1.1.0',
      'not_following',
      'is pinned'
    ],
    ['a branch at the old version', git('main'), [sync(OLD, [web])], 'web-1.1.0', 'progressing', 'labelled with 1.1.0'],
    ['a branch at the version', git('main'), [sync(COMMIT, [web])], 'web-1.2.0', 'rolled_out', ''],
    ['a branch at a newer one', git('main'), [sync(COMMIT, [web])], 'web-1.3.0', 'not_following', 'moved past'],
    [
      'a branch with a label of a longer name',
      git('main'),
      [sync(COMMIT, [web])],
      'web-admin-1.2.0',
      'unverified',
      'cannot be told'
    ],
    [
      'a branch in mid-sync',
      git('main'),
      [compare(COMMIT, 'OutOfSync', {resources: [web]}), startSync()],
      'web-1.2.0',
      'progressing',
      'is syncing'
    ],
    [
      'a branch that is yet to be installed',
      git('main'),
      [compare(COMMIT, 'OutOfSync', {resources: [web]})],
      '',
      'progressing',
      'OutOfSync'
    ],
    [
      'a branch for another cluster',
      git('main'),
      [edit(REMOTE), sync(COMMIT, [web])],
      'web-1.2.0',
      'unverified',
      'another cluster'
    ],
    [
      'a tag of another version',
      git('v1.1.0'),
      [sync(OLD, [web])],
      'web-1.1.0',
      'not_following',
      'is pinned to tag v1.1.0'
    ],
    [
      'a tag that is not synced yet',
      git('v1.2.0'),
      [compare(COMMIT, 'OutOfSync', {resources: [web]})],
      'web-1.1.0',
      'progressing',
      'OutOfSync'
    ]
  ])('%s', (_name, source, moves, label, state, message) => {
    const {deployer} = new Waiting([labelled(label), after(application(source), ...moves)]).see()
    expect(deployer).toMatchObject({state, message: expect.stringContaining(message)})
  })

  test('needs every workload of the chart to be labelled with the version', () => {
    const workloads = [labelled('web-1.2.0'), labelled('web-1.1.0', 'worker')]
    expect(new Waiting([...workloads, after(application(git('main')), sync(COMMIT, workloads))]).see().verdict).toBe(
      'pending'
    )
  })
})

describe('waiting for a commit', () => {
  const fails = (commit: string) => [compare(commit, 'OutOfSync'), startSync(), finishSync('Failed')]
  const hookFails = [compare(COMMIT, 'OutOfSync'), startSync(), failHook()]
  test.each<[string, object, Move[], string, string]>([
    ['behind on its branch', gitSource(), [sync(OLD)], 'progressing', `still sees ${short(OLD)}`],
    ['behind on the default branch', gitSource(''), [sync(OLD)], 'progressing', 'still sees'],
    ['behind on a full ref', gitSource('refs/heads/main'), [sync(OLD)], 'progressing', 'still sees'],
    [
      'unable to compare, and showing the branch',
      gitSource(),
      [sync(OLD), failComparison('timeout')],
      'progressing',
      'timeout'
    ],
    ['unable to render it', gitSource(), [failComparison('bad YAML', COMMIT)], 'failed', 'bad YAML'],
    ['not synced yet', gitSource(), [sync(OLD), compare(COMMIT, 'OutOfSync')], 'progressing', 'OutOfSync'],
    ['untouched by it', gitSource(), [sync(OLD), compare(COMMIT, 'Synced')], 'rolled_out', ''],
    ['at a later commit', gitSource(), [sync(LATER)], 'rolled_out', ''],
    ['on another branch', gitSource('stable'), [sync(OLD)], 'not_following', 'follows ref stable'],
    ['pinned to a commit', gitSource(OLD), [sync(OLD)], 'not_following', 'is pinned to commit'],
    ['on a range of tags', gitSource('1.x'), [sync(OLD)], 'not_following', 'has found none'],
    ['failed', gitSource(), fails(COMMIT), 'failed', `the sync of ${short(COMMIT)} failed`],
    [
      'Synced at a later commit that left its hook failed',
      gitSource(),
      [...hookFails, compare(LATER, 'Synced')],
      'failed',
      'hook'
    ],
    ['failed at a later commit instead', gitSource(), [sync(OLD), ...fails(LATER)], 'progressing', 'later'],
    [
      'failed at a later commit afterwards',
      gitSource(),
      [ago(MINUTE, sync(COMMIT)), ...fails(LATER)],
      'rolled_out',
      ''
    ],
    [
      'synced by hand, with a later commit waiting',
      gitSource(),
      [edit(MANUAL), sync(COMMIT), compare(LATER, 'OutOfSync')],
      'rolled_out',
      ''
    ],
    ['taking only its values from it', [helmSource(), values], [sync([WANTED, OLD])], 'progressing', 'still sees'],
    ['behind in one of two sources', [gitSource(), values], [sync([COMMIT, OLD])], 'progressing', 'still sees'],
    ['pinned in one of two sources', [gitSource('v1.0.0'), values], [sync([OLD, COMMIT])], 'rolled_out', '']
  ])('an Application that is %s', (_name, source, moves, state, message) => {
    const {deployer} = waitingForCommit([after(application(source), ...moves)], {failFast: true}).see()
    expect(deployer).toMatchObject({chart: '', state, message: expect.stringContaining(message)})
  })
})
