import {describe, expect, test} from '@jest/globals'
import {condition, PREVIOUS} from '../../fixtures/common.js'
import {pod, warning, withContainer} from '../../fixtures/pods.js'
import {endedWith, TROUBLES, waiting} from '../../fixtures/troubles.js'
import {controllerRevision, daemonSet, job, replicaSet, statefulSet} from '../../fixtures/workloads.js'
import {mergePatch, timestamp} from '../../lab/manifest.js'
import {MINUTE, naming, upgrade, Waiting} from '../waiting.js'

describe.each(['is waiting', 'is done'] as const)('while Helm %s', helm => {
  test.each(TROUBLES)('$title is one problem, however many pods have it', ({objects, reason, says, noPod}) => {
    const {given, web} = upgrade(helm)
    const sick = noPod ? objects(web.newSet, 'a') : [...objects(web.newSet, 'b'), ...objects(web.newSet, 'a')]
    const {verdict, deployer, workloads} = new Waiting([...given, ...sick]).see()
    const pods = noPod ? [] : ['a', 'b'].map(suffix => `${web.newSet.metadata.name}-${suffix}`)
    expect(verdict).toBe('pending')
    expect(workloads[0].problems).toMatchObject([{reason, message: expect.stringContaining(says), pods}])
    expect(deployer.message).toContain(reason)
    expect(deployer.nextStep).not.toBe('')
    expect(deployer.problems).toEqual([])
  })

  test.each(TROUBLES)('$title says nothing in the old revision', ({objects}) => {
    const {given, web} = upgrade(helm)
    const {workloads} = new Waiting([...given, ...objects(web.before[1], 'a')]).see()
    expect(workloads).toMatchObject([{problems: []}])
  })
})

describe('finds the new pods of', () => {
  const old = {version: PREVIOUS}
  const next = {generation: 2, updated: 1}
  test.each([
    ['a StatefulSet', statefulSet(next), statefulSet(old), []],
    [
      'a DaemonSet',
      daemonSet(next),
      daemonSet(old),
      [daemonSet(next), daemonSet(old)].map(set => controllerRevision(set))
    ],
    ['a Job', job({state: 'running'}), job({}, {metadata: {uid: 'an-earlier-one'}}), []]
  ])('%s', (_title, workload, earlier, others) => {
    const pods = [
      pod(workload, {suffix: 'new', state: 'image-pull'}),
      pod(earlier, {suffix: 'old', state: 'crash-loop'})
    ]
    const {workloads} = new Waiting([workload, ...others, ...pods], naming(workload)).see()
    expect(workloads[0].problems).toMatchObject([{reason: 'ImagePullBackOff', pods: ['web-new']}])
  })

  test('a Deployment that went back to an older ReplicaSet', () => {
    const {given, web} = upgrade('is done')
    const back = web.next({version: PREVIOUS, generation: 3, updated: 1, total: 3})
    const pods = [pod(replicaSet(back), {state: 'image-pull'}), pod(web.newSet, {state: 'crash-loop'})]
    const {workloads} = new Waiting([...given, back, replicaSet(back), ...pods]).see()
    expect(workloads[0].problems).toMatchObject([{reason: 'ImagePullBackOff'}])
  })
})

describe('a single pod', () => {
  const {given, web} = upgrade('is done')
  const inState = (state: 'ready' | 'unready' | 'creating' | 'crash-loop' | 'image-pull') => pod(web.newSet, {state})
  const unready = (reason: string) => ({
    status: {conditions: [condition('ContainersReady', true, ''), condition('Ready', false, reason)]}
  })
  const mountFailed = warning(inState('creating'), 'FailedMount', 'no such volume')
  const refusal = (at: number) => warning(web.newSet, 'FailedCreate', 'exceeded quota', at)

  test.each([
    ['that is just starting', [inState('creating')], []],
    ['that is being deleted', [mergePatch(inState('crash-loop'), {metadata: {deletionTimestamp: timestamp()}})], []],
    ['that was evicted', [mergePatch(inState('crash-loop'), {status: {phase: 'Failed', reason: 'Evicted'}})], []],
    ['without a status', [{...inState('creating'), status: undefined}], []],
    ['with bare container statuses', [{...inState('creating'), status: {containerStatuses: [{name: 'main'}]}}], []],
    ['past a mount that once failed', [inState('unready'), mountFailed], []],
    [
      'with the events of a namesake',
      [inState('creating'), mergePatch(mountFailed, {involvedObject: {uid: 'gone'}})],
      []
    ],
    ['let through since a refusal', [inState('creating'), refusal(Date.now() - MINUTE)], []],
    ['whose sibling is refused', [inState('creating'), refusal(Date.now() + MINUTE)], ['FailedCreate']],
    ['on a node that went silent', [mergePatch(inState('ready'), unready(''))], ['NodeNotReady']],
    [
      'behind a readiness gate',
      [mergePatch(inState('ready'), unready('ReadinessGatesNotReady'))],
      ['ReadinessGatesNotReady']
    ]
  ])('%s', (_title, objects, reasons) => {
    const {workloads} = new Waiting([...given, ...objects]).see()
    expect(workloads[0].problems.map(({reason}) => reason)).toEqual(reasons)
  })

  const crashing = (exitCode: number, fields: object = {}) =>
    withContainer(inState('crash-loop'), {lastState: endedWith(exitCode), ...fields})
  const probe = (kind: string, at: number) => warning(inState('unready'), 'Unhealthy', `${kind} probe failed: 500`, at)
  const refusedPod = (name: string, prefix: string, at: number) =>
    warning(web.newSet, 'FailedCreate', `${prefix}Error creating: pods "${name}" is forbidden: exceeded quota`, at)
  const now = Date.now()

  test.each([
    [
      'pulls and back-offs alternate',
      [withContainer(inState('image-pull'), waiting('ErrImagePull', 'unauthorized'))],
      [inState('image-pull')]
    ],
    ['a crashed container is started again', [crashing(1)], [crashing(1, {state: {running: {}}})]],
    ['it has crashed again', [crashing(1)], [crashing(1, {state: endedWith(1)})]],
    ['it keeps exiting with 0', [crashing(0)], [crashing(0, {state: endedWith(0, 'Completed')})]],
    [
      'two probes fail in turn',
      [
        withContainer(inState('unready'), {state: {running: {startedAt: timestamp(now - MINUTE)}}}),
        probe('Readiness', now),
        probe('Liveness', now + 5000)
      ],
      [probe('Readiness', now + 9000)]
    ],
    [
      'other pods are refused',
      [refusedPod('a', '', now)],
      [refusedPod('b', '(combined from similar events): ', now + 5000)]
    ]
  ])('reads the same when %s', (_title, first, then) => {
    const wait = new Waiting([...given, ...first])
    const {deployments, workloads} = wait.see()
    expect(workloads[0].problems).not.toEqual([])
    expect(wait.see(...then).deployments).toEqual(deployments)
    expect(wait.after(5 * MINUTE).deployments).toEqual(deployments)
  })

  test('asks for the log of the run that crashed, and only with pod-log-lines', () => {
    const wanted = (podLogLines: number, crashed = crashing(1)) =>
      new Waiting([...given, crashed], {podLogLines}).see().failingContainers
    expect(wanted(0)).toEqual([])
    expect(wanted(5)).toMatchObject([{pod: crashing(1).metadata.name, container: 'main', previous: true}])
    expect(wanted(5, crashing(1, {state: endedWith(1)}))).toMatchObject([{previous: false}])
  })
})

describe('giving up on a pod', () => {
  const {given, web} = upgrade('is waiting')
  const restarted = (restarts: number, since?: number) => pod(web.newSet, {state: 'crash-loop', restarts, since})
  const pulling = pod(web.newSet, {state: 'image-pull'})
  const misnamed = withContainer(pulling, waiting('InvalidImageName'))

  test.each([
    ['an invalid image name, at once', misnamed, false, 0, 'rollout_failed'],
    ['never for restarts without fail-fast', restarted(9), false, 0, 'pending'],
    ['never for pulls without fail-fast', pulling, false, 9 * MINUTE, 'pending'],
    ['not at two restarts', restarted(2), true, 0, 'pending'],
    ['at three restarts', restarted(3), true, 0, 'rollout_failed'],
    ['not within a minute of failed pulls', pulling, true, 50_000, 'pending'],
    ['after a minute of failed pulls', pulling, true, MINUTE, 'rollout_failed'],
    ['never for slowness', pod(web.newSet, {state: 'unready'}), true, 9 * MINUTE, 'pending']
  ])('%s', (_title, sick, failFast, ms, verdict) => {
    const wait = new Waiting([...given, sick], {failFast})
    wait.see()
    expect(wait.after(ms).verdict).toBe(verdict)
  })

  test('the minute of failed pulls does not include the wait for a volume', () => {
    const wait = new Waiting(given, {failFast: true})
    const conditions = [condition('PodReadyToStartContainers', true, '', '', Date.now() + 5 * MINUTE)]
    wait.after(5 * MINUTE)
    expect(wait.see(mergePatch(pulling, {status: {conditions}})).verdict).toBe('pending')
  })

  test('restarts from before the release are shown, and do not end it', () => {
    const older = restarted(9, Date.now() - 60 * MINUTE)
    const {verdict, reason} = new Waiting([...upgrade('is done').given, older], {failFast: true}).see()
    expect(verdict).toBe('pending')
    expect(reason).toContain('CrashLoopBackOff')
  })

  test('while Helm may not have reached the workload, older pods say nothing', () => {
    const older = mergePatch(misnamed, {metadata: {creationTimestamp: timestamp(Date.now() - MINUTE)}})
    expect(new Waiting([...given, older]).see()).toMatchObject({verdict: 'pending', workloads: [{problems: []}]})
  })
})

describe.each(['forbidden', 'loading', 'unreachable'] as const)('diagnosis that is %s', why => {
  const {given, web} = upgrade('is done')
  const KINDS = ['Pod', 'Event', 'ControllerRevision']

  test.each([
    ['a success', web.done, 'rolled_out'],
    ['a failure', [web.next({updated: 1, total: 3, deadlineExceededFor: '1.2.0'})], 'rollout_failed'],
    ['a timeout', [], 'timeout']
  ])('does not change %s', (_title, changes, verdict) => {
    expect(new Waiting([...given, ...changes]).cannotRead(why, ...KINDS).atDeadline().verdict).toBe(verdict)
  })
})

test('a forbidden read of pods or events is a warning, and strict can do without events', () => {
  const {given, web} = upgrade('is done')
  for (const kind of ['Pod', 'Event']) {
    const wait = new Waiting([...given, pod(web.newSet, {state: 'creating'})], {strict: true}).cannotRead(
      'forbidden',
      kind
    )
    expect(wait.see().warnings).toEqual([expect.stringContaining(`cannot list ${kind.toLowerCase()}s`)])
    expect(wait.see(...web.done).verdict).toBe(kind === 'Pod' ? 'unverified' : 'rolled_out')
  }
})
