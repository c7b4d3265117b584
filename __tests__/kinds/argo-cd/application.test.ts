import {describe, expect, test} from '@jest/globals'
import {
  application,
  compare,
  edit,
  failComparison,
  failHook,
  finishSync,
  helmSource,
  MANUAL,
  REFRESH_ANNOTATION,
  REMOTE,
  retrySync,
  startSync,
  sync
} from '../../fixtures/argo-cd.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {after, ago, Story, type Move} from '../../fixtures/story.js'
import {deployment} from '../../fixtures/workloads.js'
import {MINUTE, Waiting} from '../../judge/waiting.js'

const web = deployment()
const seen = compare(WANTED, 'OutOfSync')
const synced = ago(MINUTE, sync(WANTED, [web]))
const manual = edit(MANUAL)
const source = (patch: object) => edit({spec: {source: patch}})
const syncFails = (version: string) => [
  compare(version, 'OutOfSync'),
  startSync(),
  finishSync('Failed', 'denied by a webhook')
]
const partial = {sync: {resources: [{kind: 'Service', name: 'web'}]}}
const frozen = edit({metadata: {annotations: {'argocd.argoproj.io/skip-reconcile': 'true'}}})

/** Healthy at 1.1.0 an hour ago, and then moved. */
function moved(moves: Move[], patch: object = {}) {
  return after(application(helmSource(), {}, patch), ago(60 * MINUTE, sync(PREVIOUS, [web])), ...moves)
}

describe('an Application of a chart', () => {
  describe('compared in the second in which its sync ended', () => {
    const drifted = compare(WANTED, 'OutOfSync', {resources: [web]})
    const inOneSecond = (...moves: Move[]) =>
      new Story(moved([]), {now: Date.now()}).play(drifted, startSync(), finishSync(), ...moves).slice(-1)

    test('is asked for a refresh once the tie has lasted', () => {
      const waiting = new Waiting([...inOneSecond(), web], {reconcile: true})
      expect(waiting.see().reconcileRequests).toEqual([])
      expect(waiting.after(2000).reconcileRequests).toMatchObject([{annotation: REFRESH_ANNOTATION}])
    })

    test('needs no other comparison if only leftovers are OutOfSync', () => {
      const others = [{kind: 'ConfigMap', name: 'old', status: 'OutOfSync', requiresPruning: true}]
      const stillOutOfSync = edit({status: {sync: {status: 'OutOfSync'}}})
      const states = inOneSecond(compare(WANTED, 'Synced', {resources: [web], others}), stillOutOfSync)
      const warnings = [expect.stringContaining('leftovers to prune: ConfigMap old')]
      expect(new Waiting([...states, web]).see()).toMatchObject({verdict: 'rolled_out', warnings})
    })

    test('needs no other comparison if it drifts after being seen Synced', () => {
      const [synced] = inOneSecond(compare(WANTED, 'Synced', {resources: [web]}))
      const waiting = new Waiting([synced])
      expect(waiting.see().verdict).toBe('pending')
      const outOfSync = after(synced, edit({status: {sync: {status: 'OutOfSync'}}}))
      expect(waiting.see(outOfSync, web).verdict).toBe('rolled_out')
    })
  })

  test('takes an OutOfSync of the same second as the sync for drift only at the next comparison', () => {
    const story = new Story(moved([]), {now: Date.now()})
    story.play(compare(WANTED, 'OutOfSync', {resources: [web]}), startSync(), finishSync())
    const waiting = new Waiting([story.current, web])
    expect(waiting.see()).toMatchObject({verdict: 'pending', warnings: []})
    expect(waiting.after(MINUTE)).toMatchObject({verdict: 'pending', warnings: []})
    const next = after(story.current, ago(-MINUTE, compare(WANTED, 'OutOfSync', {resources: [web]})))
    expect(waiting.see(next)).toMatchObject({
      verdict: 'rolled_out',
      warnings: [expect.stringContaining('OutOfSync')]
    })
  })

  test.each<[string, Move[], string, string]>([
    ['has not seen the version', [], 'progressing', 'still sees 1.1.0, not 1.2.0'],
    [
      'has just been pinned to it',
      [source({targetRevision: WANTED})],
      'progressing',
      'has not compared its present spec'
    ],
    [
      'cannot find it, and repeats the pin',
      [source({targetRevision: WANTED}), failComparison('no such chart')],
      'progressing',
      'no such chart'
    ],
    ['is Healthy on old pods', [seen], 'progressing', 'auto-sync has not started'],
    ['has no auto-sync', [manual, seen], 'progressing', 'auto-sync is off: nothing happens until someone syncs it'],
    [
      'has auto-sync disabled',
      [edit({spec: {syncPolicy: {automated: {enabled: false}}}}), seen],
      'progressing',
      'auto-sync is off'
    ],
    ['has no auto-sync, nor seen the version', [manual], 'progressing', 'auto-sync is off'],
    ['is syncing', [seen, startSync()], 'progressing', 'is syncing'],
    ['is Synced while its hooks run', [seen, startSync(), compare(WANTED, 'Synced')], 'progressing', 'is syncing'],
    ['is held up by an earlier sync', [startSync(), retrySync(), seen], 'progressing', 'earlier sync'],
    ['has not looked since the sync', [ago(5000, seen), startSync(), finishSync()], 'progressing', 'has not looked'],
    ['had a dry run', [seen, startSync({sync: {dryRun: true}}), finishSync(), seen], 'progressing', 'OutOfSync'],
    ['had a partial sync', [seen, startSync(partial), finishSync(), seen], 'progressing', 'OutOfSync'],
    ['has synced', [synced], 'rolled_out', ''],
    ['renders the same manifests, and needs no sync', [compare(WANTED, 'Synced')], 'rolled_out', ''],
    ['has new values since', [synced, source({helm: {values: 'a: 1'}})], 'progressing', 'has not compared'],
    [
      'has a value turned off since',
      [synced, source({helm: {valuesObject: {tls: false}}})],
      'progressing',
      'has not compared'
    ],
    [
      'has compared new values, but not synced them',
      [synced, source({helm: {values: 'a: 1'}}), seen],
      'progressing',
      'OutOfSync'
    ],
    [
      'has a new destination since',
      [synced, edit({spec: {destination: {namespace: 'b'}}})],
      'progressing',
      'has not compared'
    ],
    [
      'spells out defaults that the status omits',
      [synced, source({helm: {skipCrds: false, parameters: []}})],
      'rolled_out',
      ''
    ],
    ['is pinned elsewhere', [source({targetRevision: PREVIOUS})], 'not_following', 'is pinned to 1.1.0'],
    ['is pinned to another minor version', [source({targetRevision: '1.1'})], 'not_following', 'excludes 1.2.0'],
    ['has a range that excludes it', [source({targetRevision: '~1.1.0'})], 'not_following', 'excludes 1.2.0'],
    ['is not reconciled', [frozen], 'suspended', 'skip-reconcile'],
    ['is not reconciled, but has synced', [synced, frozen], 'rolled_out', ''],
    ['failed to sync', syncFails(WANTED), 'failed', 'the sync of 1.2.0 failed: denied by a webhook'],
    [
      'is Synced after a failed hook',
      [seen, startSync(), failHook(), compare(WANTED, 'Synced')],
      'failed',
      'PostSync hook Job smoke'
    ],
    ['failed, and is synced again', [...syncFails(WANTED), startSync()], 'progressing', 'is syncing'],
    [
      'failed with other values',
      [...syncFails(WANTED), source({helm: {values: 'a: 1'}}), seen],
      'progressing',
      'OutOfSync'
    ],
    ['failed at the version before', [...syncFails('1.1.5'), seen], 'progressing', 'OutOfSync'],
    ['failed a dry run', [synced, startSync({sync: {dryRun: true}}), finishSync('Failed')], 'rolled_out', ''],
    ['runs a newer version', [sync('1.3.0', [web])], 'rolled_out', ''],
    [
      'runs a newer major version',
      [source({targetRevision: '*'}), sync('2.0.0', [web])],
      'not_following',
      'moved past'
    ],
    [
      'is pinned back from a newer one',
      [sync('1.3.0', [web]), source({targetRevision: WANTED}), seen],
      'progressing',
      'OutOfSync'
    ],
    ['skipped it for a newer one that failed', syncFails('1.3.0'), 'progressing', 'later 1.3.0 failed']
  ])('%s', (_name, moves, state, message) => {
    const {deployer} = new Waiting([web, moved(moves)], {failFast: true}).see()
    expect(deployer).toMatchObject({kind: 'Application', state, message: expect.stringContaining(message)})
  })

  const leftover = {
    group: 'apps',
    kind: 'Deployment',
    namespace: 'apps',
    name: 'gone',
    status: 'OutOfSync',
    requiresPruning: true
  }
  const drifted = compare(WANTED, 'OutOfSync', {resources: [web]})
  test.each<[string, Move[], string, string]>([
    ['it runs a newer version', [sync('1.3.0', [web])], 'newer than 1.2.0', 'not_applicable'],
    ['a newer version then failed', [synced, ...syncFails('1.3.0')], 'later 1.3.0 failed', 'rolled_out'],
    [
      'a newer version awaits a person',
      [manual, synced, compare('1.3.0', 'OutOfSync')],
      'auto-sync is off',
      'rolled_out'
    ],
    [
      'leftovers await pruning',
      [synced, compare(WANTED, 'OutOfSync', {others: [leftover]})],
      'prune: Deployment gone',
      'rolled_out'
    ],
    ['it has drifted', [synced, drifted], 'changed it since: Deployment web', 'unverified'],
    [
      'it drifts despite self-healing',
      [synced, ago(30_000, startSync(partial), finishSync()), drifted],
      'changed it since',
      'unverified'
    ]
  ])('passes with a warning when %s', (_name, moves, warning, strictly) => {
    const objects = [web, moved(moves)]
    expect(new Waiting(objects).see()).toMatchObject({
      verdict: 'rolled_out',
      warnings: [expect.stringContaining(warning)]
    })
    expect(new Waiting(objects, {strict: true}).see().verdict).toBe(strictly)
  })

  test('has as workloads its resources, in their own namespaces, but for hooks and leftovers', () => {
    const slow = deployment({namespace: 'edge', updated: 1})
    const hook = {group: 'apps', kind: 'Deployment', namespace: 'apps', name: 'hook', hook: true}
    const {verdict, deployer} = new Waiting([slow, moved([sync(WANTED, [slow], {others: [hook, leftover]})])]).see()
    expect(verdict).toBe('pending')
    expect(deployer).toMatchObject({
      ...{chart: 'web', source: 'charts.example.com (web)', follows: 'semver 1.x', runningVersion: WANTED},
      workloads: [{kind: 'Deployment', namespace: 'edge', ready: false}]
    })
  })

  test.each<[string, Move[], boolean]>([
    ['is behind', [], true],
    ['cannot compare', [failComparison('timeout')], true],
    ['is syncing', [seen, startSync()], false],
    ['is pinned elsewhere', [source({targetRevision: PREVIOUS})], false]
  ])('reconcile, when it %s', (_name, moves, asks) => {
    const {reconcileRequests} = new Waiting([web, moved(moves)], {reconcile: true}).see()
    expect(reconcileRequests).toMatchObject(
      asks ? [{name: 'web', annotation: REFRESH_ANNOTATION, value: 'normal'}] : []
    )
  })

  test.each([
    [5, 3, 'pending'],
    [-1, 2, 'pending'],
    [-1, 3, 'rollout_failed']
  ])('with a retry limit of %d, %d failures and two minutes leave it %s', (retries, failures, verdict) => {
    const waiting = new Waiting([web, moved([seen, startSync({retries}), ...Array(failures).fill(retrySync())])])
    expect(waiting.see().reason).toContain('has not given up')
    expect(waiting.after(2 * MINUTE).verdict).toBe(verdict)
    expect(waiting.atDeadline().verdict).toBe('rollout_failed')
  })
})

describe('an Application for another cluster', () => {
  const health = (status: string) => compare(WANTED, 'Synced', {health: status})

  test.each([
    [{server: 'https://kubernetes.default.svc:443/'}, 'pending'],
    [{server: null, name: 'in-cluster'}, 'pending'],
    [{server: null, name: 'edge'}, 'rolled_out'],
    [{server: 'https://edge.example.com'}, 'rolled_out']
  ])('with the destination %j, a slow Deployment here leaves it %s', (destination, verdict) => {
    const result = new Waiting([deployment({updated: 1}), moved([synced], {spec: {destination}})]).see()
    expect(result).toMatchObject({
      verdict,
      warnings: verdict === 'pending' ? [] : [expect.stringContaining('health check has checked')]
    })
  })

  test.each([
    ['server', {server: 'https://edge.example.com'}, {server: 'https://core.example.com'}],
    ['name', {server: null, name: 'edge'}, {name: 'core'}]
  ])('is not green on the status of the cluster before, once its destination has a new %s', (_field, from, to) => {
    const before = moved([synced], {spec: {destination: from}})
    const waiting = new Waiting([before])
    expect(waiting.see().verdict).toBe('rolled_out')
    const redirected = after(before, edit({spec: {destination: to}}))
    expect(waiting.see(redirected)).toMatchObject({
      verdict: 'pending',
      reason: expect.stringContaining('has not compared')
    })
    expect(waiting.see(after(redirected, synced)).verdict).toBe('rolled_out')
  })

  test.each(['Progressing', 'Suspended', 'Missing', 'Degraded', 'Unknown'])('waits while it is %s', status => {
    expect(new Waiting([moved([synced, health(status)], REMOTE)]).see()).toMatchObject({
      verdict: 'pending',
      reason: expect.stringContaining(status)
    })
  })

  test('does not trust the health from before a sync that ended within the same second', () => {
    const story = new Story(moved([], REMOTE), {now: Date.now()})
    const waiting = new Waiting([])
    const verdicts = story.play(seen, startSync(), finishSync()).map(state => waiting.see(state).verdict)
    expect(new Set(verdicts)).toEqual(new Set(['pending']))
  })

  test('fails once three looks have found it Degraded for two minutes', () => {
    const look = (seconds: number) => moved([synced, ago(seconds * 1000, health('Degraded'))], REMOTE)
    const waiting = new Waiting([])
    const verdicts = [waiting.see(look(30)), waiting.after(3 * MINUTE), waiting.see(look(20)), waiting.see(look(10))]
    expect(verdicts.map(({verdict}) => verdict)).toEqual(['pending', 'pending', 'pending', 'rollout_failed'])
  })
})
