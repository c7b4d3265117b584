import {describe, expect, test} from '@jest/globals'
import {application, compare, drift, edit, entryOf, failHook, finishSync} from '../../fixtures/argo-cd.js'
import {gitSource, MANUAL, REMOTE, startSync, sync} from '../../fixtures/argo-cd.js'
import {COMMIT, LATER, OLD} from '../../fixtures/commits.js'
import {manifest, PREVIOUS, WANTED} from '../../fixtures/common.js'
import {after, ago, type Move} from '../../fixtures/story.js'
import {deployment, job, replicaSet} from '../../fixtures/workloads.js'
import {waitingForCommit} from '../../judge/revision.js'
import {MINUTE, Waiting} from '../../judge/waiting.js'
import {mergePatch, type Manifest} from '../../lab/manifest.js'
import {minutesAgo, moved, synced, syncedWithImages, web, withImage} from './evidence.js'

const image: string = web.spec.template.spec.containers[0].image
const oldImage = image.replace(WANTED, PREVIOUS)
const drifted = drift(WANTED, [entryOf(web)])
const service = manifest('v1', 'Service', {})
const leftover = {kind: 'ConfigMap', namespace: 'apps', name: 'old', requiresPruning: true}
const chartLabel = (version: string) => ({labels: {'helm.sh/chart': `web-${version}`}})
const madeAgo = (owner: Manifest, minutes: number) =>
  replicaSet(owner, {}, {metadata: {creationTimestamp: minutesAgo(minutes)}})

function expectVerdict(waiting: Waiting, verdict: string, saying = '') {
  expect(waiting.see()).toMatchObject({verdict, reason: expect.stringContaining(saying)})
}

describe('a workload that is OutOfSync after its sync', () => {
  test.each<[string, Manifest, string, string]>([
    ['was scaled by an autoscaler', deployment({wanted: 7}), 'rolled_out', ''],
    ['has the old image', withImage(oldImage), 'pending', `no longer has the image ${image}`],
    ['has another image of the same tag', withImage(`example.com/other:${WANTED}`), 'pending', ''],
    ['was moved to a mirror', withImage(`mirror.example.com:5000/${image}`), 'rolled_out', ''],
    ['was given a digest', withImage(`${image}@sha256:abc`), 'rolled_out', ''],
    ['has the old label', deployment({}, {metadata: chartLabel('1.0.0')}), 'pending', 'labelled with 1.0.0'],
    [
      'has the old label on its pods',
      deployment({}, {spec: {template: {metadata: chartLabel('1.0.0')}}}),
      'pending',
      ''
    ]
  ])('%s', (_name, workload, verdict, saying) => {
    expectVerdict(new Waiting([workload, moved([syncedWithImages(), drifted])]), verdict, saying)
  })

  test('has another digest than the one that was synced', () => {
    const app = moved([syncedWithImages(withImage(`${image}@sha256:abc`)), drifted])
    expectVerdict(new Waiting([withImage(`${image}@sha256:def`), app]), 'pending')
  })

  test('is of a subchart of the same name, as Argo CD has labelled it', () => {
    const fieldsV1 = {'f:metadata': {'f:labels': {'f:helm.sh/chart': {}}}}
    const metadata = {...chartLabel(PREVIOUS), managedFields: [{manager: 'argocd-controller', fieldsV1}]}
    expectVerdict(new Waiting([deployment({}, {metadata}), moved([synced, drifted])]), 'rolled_out')
  })

  test('has pods with the old label, whoever labelled the workload itself', () => {
    const fieldsV1 = {'f:metadata': {'f:labels': {'f:helm.sh/chart': {}}}}
    const metadata = {...chartLabel(WANTED), managedFields: [{manager: 'argocd-controller', fieldsV1}]}
    const workload = deployment({}, {metadata, spec: {template: {metadata: chartLabel('1.0.0')}}})
    expectVerdict(new Waiting([workload, moved([synced, drifted])]), 'pending', 'labelled with 1.0.0')
  })

  test('has the label of a later version that ran before', () => {
    const app = moved([ago(30 * MINUTE, sync('1.3.0')), synced, drifted])
    expectVerdict(new Waiting([deployment({}, {metadata: chartLabel('1.3.0')}), app]), 'pending', 'labelled with 1.3.0')
  })

  test.each([
    [image, {}, 'rolled_out'],
    [oldImage, {}, 'pending'],
    [image, REMOTE, 'rolled_out'],
    [oldImage, REMOTE, 'pending']
  ])('runs %s with %j while a later version awaits a person', (running, patch, verdict) => {
    const later = [drift('1.3.0', [entryOf(web)]), edit({status: {summary: {images: [running]}}})]
    expectVerdict(
      new Waiting([withImage(running), moved([edit(MANUAL), syncedWithImages(), ...later], patch)]),
      verdict
    )
  })

  test('fails the wait if it is put back while we watch', () => {
    const old = deployment({version: PREVIOUS})
    const waiting = new Waiting([old, moved([])])
    waiting.see()
    const app = moved([syncedWithImages()])
    expect(waiting.see(app, deployment({generation: 2, available: 0})).verdict).toBe('pending')
    const putBack = deployment({version: PREVIOUS, generation: 3})
    expect(waiting.see(putBack, after(app, drifted)).verdict).toBe('rollout_failed')
  })

  describe('where Argo CD lists no images', () => {
    const undone = deployment({version: PREVIOUS, generation: 3})
    const sets = [madeAgo(undone, 60), madeAgo(deployment({generation: 2}), 10)]
    const restart = {annotations: {'kubectl.kubernetes.io/restartedAt': minutesAgo(2)}}
    const restarted = deployment({}, {spec: {template: {metadata: restart}}})
    const edited = deployment({version: '9.9.9', generation: 2})
    const heal = [startSync({sync: {resources: [entryOf(web)]}}), finishSync()]

    test.each<[string, Manifest[], Move[], string]>([
      ['has the revision of the sync', [web, madeAgo(web, 10)], [drifted], 'rolled_out'],
      ['has a later one', [web, madeAgo(web, 2)], [drifted], 'unverified'],
      ['was restarted', [restarted, madeAgo(restarted, 2)], [drifted], 'rolled_out'],
      ['is back at an earlier one', [undone, ...sets], [drifted], 'pending'],
      [
        'is back at an earlier one, which a later version renders',
        [undone, ...sets],
        [compare('1.2.1', 'Synced')],
        'rolled_out'
      ],
      [
        'was edited, and healed at once',
        [deployment({generation: 3}), madeAgo(deployment({generation: 3}), 10), madeAgo(edited, 2)],
        [ago(2 * MINUTE, drifted, ...heal), compare(WANTED, 'Synced', {resources: [web]})],
        'rolled_out'
      ]
    ])('%s', (_name, objects, moves, verdict) => {
      expectVerdict(new Waiting([...objects, moved([synced, ...moves])]), verdict)
    })
  })

  test.each<[string, Move, string[], string]>([
    ['runs the image', syncedWithImages(), [image], 'rolled_out'],
    ['runs it beside an older one', syncedWithImages(), [oldImage, image], 'rolled_out'],
    ['was scaled to zero', syncedWithImages(), [], 'rolled_out'],
    ['runs the old image', syncedWithImages(), [oldImage], 'pending'],
    ['was synced without a list of images', synced, [image], 'unverified']
  ])('is on another cluster, and %s', (_name, done, images, verdict) => {
    expectVerdict(new Waiting([moved([done, drifted, edit({status: {summary: {images}}})], REMOTE)]), verdict)
  })
})

describe('another resource that is OutOfSync after its sync', () => {
  const entry = entryOf(service)
  const missing = {health: {status: 'Missing'}}
  const role = {group: 'rbac.authorization.k8s.io', kind: 'Role', namespace: 'apps', name: 'web'}

  test.each<[string, Manifest[], object, string, string]>([
    ['is there', [service], entry, 'Healthy', 'rolled_out'],
    ['is not there', [], entry, 'Healthy', 'pending'],
    ['is listed as Missing', [], {...role, ...missing}, 'Healthy', 'pending'],
    ['makes the Application Missing', [], role, 'Missing', 'pending'],
    ['is of a kind that we do not look for', [], role, 'Healthy', 'rolled_out'],
    ['is a Job that its time to live has removed', [], {...entryOf(job()), ...missing}, 'Missing', 'rolled_out']
  ])('%s', (_name, objects, resource, health, verdict) => {
    expectVerdict(new Waiting([web, ...objects, moved([synced, drift(WANTED, [resource], [web], health)])]), verdict)
  })

  test('may not be read', () => {
    const waiting = new Waiting([web, moved([synced, drift(WANTED, [entry], [web])])])
    expectVerdict(waiting.cannotRead('forbidden', 'Service'), 'rolled_out')
  })

  test('is asked for again for a moment if the read fails', () => {
    const waiting = new Waiting([web, moved([synced, drift(WANTED, [entry], [web])])])
    waiting.cannotRead('unreachable', 'Service')
    expect([waiting.see().verdict, waiting.after(5_000).verdict]).toEqual(['pending', 'rolled_out'])
  })

  test('is on another cluster, and not looked for here', () => {
    expectVerdict(new Waiting([moved([synced, drift(WANTED, [entry], [web])], REMOTE)]), 'rolled_out')
  })
})

test('a workload under `hook: Skip`, which is listed without a status, need not exist', () => {
  const others = [entryOf(deployment({name: 'debug'}))]
  expectVerdict(new Waiting([web, moved([synced, compare(WANTED, 'Synced', {others})])]), 'rolled_out')
})

describe('a commit for which Argo CD starts no sync', () => {
  const before = ago(10 * MINUTE, sync(OLD, [web]))

  test.each<[string, Move[], string]>([
    ['has only leftovers to prune', [drift(COMMIT, [leftover], [web])], 'rolled_out'],
    ['has leftovers and a change', [drift(COMMIT, [leftover, entryOf(web)])], 'pending'],
    [
      'has leftovers, and a later commit that left its hook failed',
      [compare(COMMIT, 'OutOfSync'), startSync(), failHook(), drift(LATER, [leftover], [web])],
      'rollout_failed'
    ]
  ])('%s', (_name, moves, verdict) => {
    expectVerdict(waitingForCommit([web, after(application(gitSource()), before, ...moves)]), verdict)
  })

  const paths = (value: string) => ({metadata: {annotations: {'argocd.argoproj.io/manifest-generate-paths': value}}})
  const seen = drift(COMMIT, [entryOf(web)])
  const project = manifest('argoproj.io/v1alpha1', 'AppProject', {name: 'default'}, {spec: {}})

  function changing(files: string[], app: Manifest): Waiting {
    const waiting = waitingForCommit([web, project, app])
    Object.assign(waiting.cluster.facts, {commitsSince: [{sha: COMMIT, message: ''}], changedFiles: files})
    return waiting
  }

  test.each([
    ['.', 'README.md', 'rolled_out'],
    ['.', 'deploy-notes/a.md', 'rolled_out'],
    ['.', 'deploy/web.yaml', 'pending'],
    ['.; ../base', 'base/web.yaml', 'pending'],
    ['/shared/*.yaml', 'shared/web.yaml', 'pending'],
    ['/shared/*.yaml', 'deploy/web.yaml', 'rolled_out'],
    ['values.yaml', 'deploy/values.yaml', 'pending'],
    ['/', 'README.md', 'pending'],
    ['', 'README.md', 'pending']
  ])('with drift, manifest-generate-paths "%s" and a change to %s, is %s', (value, file, verdict) => {
    expectVerdict(changing([file], after(application(gitSource(), {}, paths(value)), before, seen)), verdict)
  })

  test.each<[string, Move[]]>([
    ['the last sync failed', [ago(MINUTE, compare(OLD, 'OutOfSync'), startSync(), finishSync('Failed'))]],
    ['the source has been edited', [edit({spec: {source: {kustomize: {namePrefix: 'a'}}}})]]
  ])('waits although the paths are untouched when %s', (_name, moves) => {
    const app = after(application(gitSource(), {}, paths('.')), before, ...moves, seen)
    expectVerdict(changing(['README.md'], app), 'pending')
  })

  const byHand = (request: object) => ago(MINUTE, seen, startSync({sync: request, automated: false}), finishSync())
  test.each<[string, Manifest[], Move[], string]>([
    ['nothing else holds auto-sync back', [project], [seen], 'rolled_out'],
    [
      'the project has a sync window',
      [mergePatch(project, {spec: {syncWindows: [{kind: 'deny'}]}})],
      [seen],
      'pending'
    ],
    ['the project is not found', [], [seen], 'pending'],
    ['auto-sync is off', [project], [edit(MANUAL), seen], 'pending'],
    ['auto-sync has an error', [project], [seen, edit({status: {conditions: [{type: 'SyncError'}]}})], 'pending'],
    ['auto-sync takes a dry run for its own', [project], [byHand({dryRun: true}), seen], 'pending'],
    ['auto-sync takes a partial sync for its own', [project], [byHand({resources: [leftover]}), seen], 'pending']
  ])('where GitHub tells no files, and %s', (_name, objects, moves, verdict) => {
    const app = after(application(gitSource(), {}, paths('.')), before, ...moves)
    expectVerdict(waitingForCommit([web, ...objects, app]), verdict)
  })

  test('waits, and is no usage error, when the project may not be read', () => {
    const app = after(application(gitSource(), {}, paths('.')), before, seen)
    expectVerdict(waitingForCommit([web, project, app]).cannotRead('forbidden', 'AppProject'), 'pending')
  })

  test("does not take this repository's files for those of another", () => {
    const sources = [gitSource(), gitSource('main', 'deploy', 'https://git.example.com/other')]
    const moves = [sync([COMMIT, OLD], [web]), compare([COMMIT, LATER], 'OutOfSync')]
    const app = after(application(sources, {}, paths('.')), edit(MANUAL), ago(MINUTE, ...moves))
    expectVerdict(changing(['README.md'], app), 'pending')
  })

  test('does not count as having run while a resource was missing', () => {
    const app = after(application(gitSource(), {}, paths('.')), edit(MANUAL), before, drift(COMMIT, [entryOf(service)]))
    const waiting = changing(['README.md'], app)
    expectVerdict(waiting, 'pending', 'Missing')
    waiting.cluster.facts.changedFiles = ['deploy/web.yaml']
    expect(waiting.see(after(app, drift(LATER, [entryOf(service)]))).verdict).toBe('pending')
  })

  test('waits for a new chart, whatever the paths', () => {
    expectVerdict(new Waiting([web, project, moved([drifted], paths('.'))]), 'pending')
  })
})
