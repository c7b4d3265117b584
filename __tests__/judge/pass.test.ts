import {describe, expect, test} from '@jest/globals'
import {PREVIOUS, WANTED} from '../fixtures/common.js'
import {attempt, fail, rollBack, stall} from '../fixtures/helm-controller.js'
import {pod} from '../fixtures/pods.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {deployment, job, statefulSet} from '../fixtures/workloads.js'
import {mergePatch} from '../lab/manifest.js'
import {FakeCluster, type Asked} from './fake-view.js'
import {MINUTE, naming, upgrade, Waiting} from './waiting.js'

const {given: started, web, release: of, story} = upgrade('is done')
const DONE = [...started, ...web.done]
const ELSEWHERE = mergePatch(story.current, {spec: {kubeConfig: {secretRef: {name: 'edge'}}}})
const TWO_CHARTS = {charts: ['web', 'worker']}

describe('the reason', () => {
  const cache = deployment({name: 'cache'})
  const newer = fluxUpgrade({namespace: 'other'})

  test.each([
    [[statefulSet({of})], {}, '1 deployment runs web 1.2.0, and its 2 workloads are ready'],
    [
      [...newer.before, ...newer.complete('1.3.0')],
      {},
      '2 deployments run web 1.2.0 (some as part of 1.3.0), and their 2 workloads are ready'
    ],
    [[ELSEWHERE], {}, "1 deployment runs web 1.2.0; what we could not see is taken on the word of Helm's wait"],
    [[cache], {workloads: naming(cache).workloads}, '1 deployment runs web 1.2.0, and 2 workloads are ready'],
    [[cache], naming(cache), 'Deployment apps/cache is up to date and ready']
  ])('of success, case %#', (more, goal, reason) => {
    expect(new Waiting([...DONE, ...more], goal).see()).toMatchObject({verdict: 'rolled_out', reason})
  })

  test("of a failure has Helm's cause without Flux's preamble", () => {
    const {before, source, story} = fluxUpgrade({})
    const failed = story.play(attempt(WANTED), fail('hook migrate failed: exit 1'), rollBack(), stall())
    expect(new Waiting([...before, source(), ...failed]).see().reason).toBe(
      'HelmRelease apps/web: 1.2.0 failed and was rolled back to 1.1.0: UpgradeFailed: hook migrate failed: exit 1'
    )
  })
})

describe('a forbidden read', () => {
  test.each<[string, Asked, string]>([
    ['Deployment', {}, 'usage'],
    ['StatefulSet', {}, 'usage'],
    ['DaemonSet', {}, 'usage'],
    ['OCIRepository', {}, 'usage'],
    ['HelmRelease', {}, 'usage'],
    ['App', {}, 'unverified'],
    ['App', TWO_CHARTS, 'usage'],
    ['App', {...TWO_CHARTS, chartsNamed: false}, 'usage'],
    ['Job', {}, 'rolled_out'],
    ['Job', {strict: true}, 'unverified'],
    ['Job', naming(job()), 'usage'],
    ['Rollout', {}, 'unverified'],
    ['Canary', {}, 'unverified']
  ])('of a %s with %j gives %s, and is named', (kind, goal, verdict) => {
    const seen = new Waiting(DONE, goal).cannotRead('forbidden', kind).see()
    expect(seen.verdict).toBe(verdict)
    expect(verdict === 'rolled_out' ? seen.warnings.join() : seen.reason).toContain(
      `cannot list ${kind.toLowerCase().slice(0, -1)}`
    )
  })

  test('that ends the wait is no warning as well', () => {
    expect(new Waiting(DONE).cannotRead('forbidden', 'HelmRelease').see()).toMatchObject({
      reason: expect.stringContaining('namespaces'),
      warnings: []
    })
  })

  test('in one namespace does not suggest namespaces', () => {
    expect(new Waiting(DONE).cannotRead('forbidden', 'OCIRepository').see().reason).toBe(
      "cannot list ocirepositories. Grant that to the kubeconfig's user."
    )
  })

  test('on the way to a workload cluster does not suggest namespaces', () => {
    const wait = new Waiting([...DONE, ELSEWHERE], {remoteClusters: true})
    wait.cluster.remotes.edge = new FakeCluster()
    wait.cluster.remotes.edge.unavailable.Deployment = 'forbidden'
    expect(wait.see()).toMatchObject({
      verdict: 'usage',
      reason: expect.stringMatching(/^cannot list deployments\. Grant that .*, or turn remote-clusters off/)
    })
  })

  test('does not hide a failure that can be seen', () => {
    const wait = new Waiting([...DONE, job({of, state: 'failed'})]).cannotRead('forbidden', 'App', 'Rollout')
    expect(wait.see().verdict).toBe('rollout_failed')
  })
})

describe.each(['loading', 'unreachable'] as const)('a read that is %s', why => {
  test.each(['HelmRelease', 'App', 'OCIRepository', 'Deployment', 'Job', 'Rollout', 'Canary'])(
    'of a %s is never green, and never a failed rollout',
    kind => {
      const wait = new Waiting(DONE).cannotRead(why, kind)
      expect(wait.see()).toMatchObject({verdict: 'pending', readState: why === 'loading' ? 'loading' : 'failing'})
      expect(wait.atDeadline().verdict).toBe('remote_error')
    }
  )
})

describe('what does not follow', () => {
  const pinned = (name: string) => fluxUpgrade({name, namespace: 'other'}, {ref: {tag: PREVIOUS}}).before

  test.each([
    ['a named chart that nothing deploys', [], TWO_CHARTS, 'not_applicable', 'nothing deploys the chart worker'],
    ['a named chart that is pinned', pinned('worker'), TWO_CHARTS, 'not_applicable', 'nothing follows worker 1.2.0'],
    ['a misspelt chart', [], {charts: ['wbe']}, 'not_applicable', 'did you mean web?'],
    ['a defaulted chart beside one that rolls out', [], {...TWO_CHARTS, chartsNamed: false}, 'rolled_out', 'worker'],
    ['a defaulted chart alone', [], {charts: ['worker'], chartsNamed: false}, 'not_applicable', 'worker'],
    ['a pinned deployment beside one that rolls out', pinned('web'), {}, 'rolled_out', 'other/web is left out'],
    ['the same under strict', pinned('web'), {strict: true}, 'not_applicable', 'other/web is left out'],
    ['workloads on another cluster', [ELSEWHERE], {}, 'rolled_out', "Helm's wait"],
    ['the same under strict', [ELSEWHERE], {strict: true}, 'unverified', 'remote-clusters']
  ])('%s', (_title, more, goal, verdict, says) => {
    const seen = new Waiting([...DONE, ...more], goal).see()
    expect(seen.verdict).toBe(verdict)
    expect(verdict === 'rolled_out' ? seen.warnings.join() : seen.reason).toContain(says)
  })

  test('is awaited for follow-timeout, which the deadline caps', () => {
    const wait = () => new Waiting([], {followTimeoutMs: 5 * MINUTE})
    const patient = wait()
    expect(patient.see().reason).toContain('waiting up to follow-timeout (5m)')
    expect(patient.after(5 * MINUTE - 1).verdict).toBe('pending')
    expect(patient.after(1)).toMatchObject({
      verdict: 'not_applicable',
      reason: expect.stringContaining('follow-timeout')
    })
    expect(wait().atDeadline().verdict).toBe('not_applicable')
  })

  test('stops counting once a deployment appears', () => {
    const wait = new Waiting([], {followTimeoutMs: MINUTE})
    wait.see()
    wait.see(...started)
    expect(wait.after(9 * MINUTE).verdict).toBe('pending')
    expect(wait.atDeadline().verdict).toBe('timeout')
  })
})

describe('on-pause', () => {
  const held = statefulSet({of, name: 'a', partition: 2, updated: 0})
  const moving = job({of, state: 'running'})

  test.each([
    ['wait', [held], 'pending'],
    ['succeed', [held], 'paused'],
    ['fail', [held], 'rollout_failed'],
    ['succeed', [held, moving], 'pending'],
    ['succeed', [held, job({of, state: 'failed'})], 'rollout_failed'],
    ['succeed', [], 'rolled_out']
  ] as const)('%s, case %#', (onPause, more, verdict) => {
    expect(new Waiting([...DONE, ...more], {onPause}).see().verdict).toBe(verdict)
  })

  test('the reason names what still moves rather than the pause', () => {
    expect(new Waiting([...DONE, held, moving]).see().reason).toContain('Job apps/web: running')
  })

  test('succeed does not pass a paused workload whose new pods crash', () => {
    const paused = mergePatch(web.surging[1], {spec: {paused: true}})
    const wait = new Waiting([...started, paused], {onPause: 'succeed'})
    expect(wait.see().verdict).toBe('paused')
    expect(wait.see(pod(web.newSet, {state: 'crash-loop'})).verdict).toBe('pending')
  })
})

describe('workloads', () => {
  test('are entries that hold themselves, and are awaited beside the charts', () => {
    const cache = deployment({name: 'cache', available: 1})
    const wait = new Waiting([...DONE, cache], {workloads: naming(cache).workloads})
    expect(wait.see()).toMatchObject({
      verdict: 'pending',
      deployments: [{state: 'rolled_out'}, {name: 'cache', state: 'progressing', workloads: [{name: 'cache'}]}]
    })
    expect(wait.see(deployment({name: 'cache'})).verdict).toBe('rolled_out')
  })

  test('that do not exist run into the timeout', () => {
    const seen = new Waiting([], naming(deployment())).atDeadline()
    expect(seen).toMatchObject({verdict: 'timeout', reason: expect.stringContaining('does not exist')})
  })

  test('may name a HelmRelease, which brings its workloads', () => {
    const {verdict, workloads} = new Waiting(started, naming(of)).see()
    expect(verdict).toBe('pending')
    expect(workloads).toMatchObject([{kind: 'HelmRelease'}, {kind: 'Deployment', ready: false}])
  })

  test.each([
    ['complete', 'rolled_out'],
    ['running', 'pending']
  ] as const)('a Job that was %s when it was removed leaves the wait %s', (state, verdict) => {
    const wait = new Waiting([job({state}), deployment({available: 1})], naming(job(), deployment()))
    wait.see()
    expect(wait.see({removed: job()}, deployment()).verdict).toBe(verdict)
  })
})

describe('stable-for', () => {
  const steady = (restarts = 0) => pod(web.newSet, {restarts})
  function green(restarts?: number) {
    const wait = new Waiting([...DONE, steady(restarts)], {stableForMs: MINUTE})
    expect(wait.see().reason).toContain('watching it hold for stable-for (1m)')
    expect(wait.after(MINUTE - 1).verdict).toBe('pending')
    return wait
  }

  test('passes once green has held, whatever restarted before it', () => {
    expect(green(2).after(1)).toMatchObject({verdict: 'rolled_out', warnings: []})
  })

  test('begins again at a restart, and says so', () => {
    const wait = green()
    wait.see(steady(1))
    expect(wait.after(MINUTE - 1).verdict).toBe('pending')
    expect(wait.after(1)).toMatchObject({
      verdict: 'rolled_out',
      warnings: [expect.stringContaining('exited with code 1')]
    })
  })

  test('begins again when green is lost', () => {
    const wait = green()
    wait.see(web.next({available: 0}))
    wait.see(web.next())
    expect(wait.after(MINUTE - 1).verdict).toBe('pending')
  })

  test("ignores an old pod's restarts", () => {
    const wait = green()
    wait.see(pod(web.before[1], {restarts: 4}))
    expect(wait.after(1).verdict).toBe('rolled_out')
  })

  test('is a timeout when time runs out first', () => {
    expect(green().atDeadline()).toMatchObject({verdict: 'timeout', reason: expect.stringContaining('stable-for')})
  })

  test('is unverified when it may not see the pods', () => {
    const {verdict, reason} = green().cannotRead('forbidden', 'Pod').after(1)
    expect([verdict, reason]).toEqual(['unverified', expect.stringContaining('cannot see containers restart')])
  })

  test('without it, the moment in which a crashing pod is ready is still not green', () => {
    const wait = new Waiting([...started, pod(web.newSet, {state: 'crash-loop'})])
    wait.see()
    expect(wait.see(...web.done, steady(2)).reason).toContain('ready again after a crash')
    expect(wait.after(10_000).verdict).toBe('rolled_out')
  })
})
