import {describe, expect, test} from '@jest/globals'
import {WANTED} from '../../fixtures/common.js'
import {attempt, awaitRetry, fail, rollBack, stall, succeed} from '../../fixtures/helm-controller.js'
import {hookJob} from '../../fixtures/hooks.js'
import {pod, warning, withContainer} from '../../fixtures/pods.js'
import {endedWith, TROUBLES} from '../../fixtures/troubles.js'
import {MINUTE, upgrade, Waiting} from '../waiting.js'

describe('after a rollback', () => {
  test.each(TROUBLES)('$title is still the cause', ({objects, reason, says}) => {
    const {given, web, story} = upgrade('is waiting', {retries: 1})
    const sick = objects(web.newSet, 'a')
    const wait = new Waiting([...given, ...sick])
    wait.see()
    wait.see(...story.play(fail()))

    // The old version's pods come back, and fail their probe while they start.
    const back = web.next({version: '1.1.0', generation: 3, revision: 1, available: 1})
    const starting = pod(web.before[1], {state: 'unready'})
    const gone = [web.newSet, ...sick].map(removed => ({removed}))
    wait.see(...gone, back, starting, warning(starting, 'Unhealthy', 'Startup probe failed'))

    const {verdict, deployer} = wait.see(...story.play(rollBack(), stall()))
    expect(verdict).toBe('rollout_failed')
    expect(deployer.message).toMatch(new RegExp(`rolled back to 1\\.1\\.0.*\\(${reason}\\)$`))
    expect(deployer.problems).toMatchObject([{reason, message: expect.stringContaining(says)}])
    expect(deployer.nextStep).not.toContain('kubectl logs')
  })

  test('trouble that healed before the failure gives way to the last one seen', () => {
    const {given, web, story} = upgrade('is waiting')
    const wait = new Waiting([...given, pod(web.newSet, {state: 'image-pull'})])
    wait.see()
    wait.see(pod(web.newSet, {state: 'crash-loop'}))
    const {deployer} = wait.see(...story.play(fail(), rollBack(), stall()))
    expect(deployer.problems).toMatchObject([{reason: 'CrashLoopBackOff'}])
  })

  test('a retry that succeeds leaves no problem behind', () => {
    const {given, web, story} = upgrade('is waiting', {retries: 1})
    const wait = new Waiting([...given, pod(web.newSet, {state: 'image-pull'})])
    wait.see()
    wait.see(...story.play(fail(), rollBack(), awaitRetry()))
    const done = wait.see(...web.done, pod(web.newSet), ...story.play(attempt(WANTED), succeed()))
    expect(done).toMatchObject({verdict: 'rolled_out', deployer: {message: '', problems: []}})
  })
})

describe.each([
  ['without', false],
  ['with', true]
])("a hook Job %s Flux's labels", (_title, labelled) => {
  function hooked(retries: number, since?: number) {
    const parts = upgrade('is waiting', {retries})
    const hook = hookJob(parts.release, {labelled, since})
    const crashed = withContainer(pod(hook, {state: 'failed'}), {state: endedWith(7)})
    return {...parts, hook, crashed, wait: new Waiting([...parts.given, hook, crashed])}
  }
  const said = ({deployer, workloads}: ReturnType<Waiting['see']>) =>
    [deployer, ...workloads].flatMap(({problems}) => problems.map(({message}) => message)).sort()

  test("is explained once, and its failure is Flux's to retry", () => {
    const seen = hooked(1).wait.see()
    expect(seen.verdict).toBe('pending')
    expect(said(seen)).toHaveLength(2)
    expect(said(seen).join()).toContain('exited with code 7')
    expect(said(seen).join()).toContain('hook Job apps/migrate failed: BackoffLimitExceeded')
  })

  test('is still the cause once its pod and then the Job are deleted', () => {
    const {wait, hook, crashed, story} = hooked(0)
    wait.see()
    wait.see({removed: crashed})
    const end = wait.see({removed: hook}, ...story.play(fail('pre-upgrade hooks failed'), stall()))
    expect(end.verdict).toBe('rollout_failed')
    expect(end.reason).toContain('exited with code 7')
    expect(said(end)).toHaveLength(2)
  })

  test('of an earlier release says nothing', () => {
    expect(said(hooked(0, Date.now() - MINUTE).wait.see())).toEqual([])
  })
})

test("Helm's failure of several lines is said in one", () => {
  const {given, story} = upgrade('is waiting')
  const {reason} = new Waiting([...given, ...story.play(fail('a is not ready\nb is not ready\n'), stall())]).see()
  expect(reason).toMatch(/a is not ready; b is not ready$/)
})

test('a hook that Helm names in its failure is explained, however old it is', () => {
  const {given, release, story} = upgrade('is waiting')
  const hook = hookJob(release, {since: Date.now() - MINUTE})
  const {deployer} = new Waiting([...given, hook, ...story.play(fail('job migrate failed'), stall())]).see()
  expect(deployer.problems).toMatchObject([{reason: 'HookFailed'}])
})
