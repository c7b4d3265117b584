import {count} from '../../model/words.js'
import {namespaceOf, type Context} from '../context.js'
import {timeOf} from '../objects.js'
import {containersOf, type ContainerStatus, type Pod, type Termination} from '../workloads/pod.js'
import type {Finding} from './finding.js'

// What `fail-fast` allows a new pod: a dependency may come up late, and an image may be mirrored after its chart.
const RESTARTS_TO_GIVE_UP = 3
const FAILED_PULLS_TO_GIVE_UP_MS = 60_000

const PULL_FAILURES = [
  'ErrImagePull',
  'ImagePullBackOff',
  'ImageInspectError',
  'ErrImageNeverPull',
  'RegistryUnavailable'
]
const ORDINARY_WAITS = ['ContainerCreating', 'PodInitializing', 'CrashLoopBackOff']

type Fault = Omit<Finding, 'pod' | 'container' | 'sameAs'> & {sameAs?: string}

/** What the kubelet says of a pod's containers, init containers included. */
export function containerFindings(pod: Pod, context: Context): Finding[] {
  return containersOf(pod).flatMap(status => {
    const fault = pullFault(pod, status, context) ?? startFault(status) ?? crashFault(pod, status, context)
    if (!fault) return []
    const sameAs = `${status.name} ${fault.sameAs ?? `${fault.reason} ${fault.message}`}`
    return [{...fault, sameAs, pod: pod.metadata.name, container: status.name}]
  })
}

function pullFault(pod: Pod, status: ContainerStatus, {view}: Context): Fault | undefined {
  const {reason = '', message = ''} = status.state?.waiting ?? {}
  const image = status.image ?? ''
  if (reason === 'InvalidImageName') {
    const brief = `has the invalid image name ${image}`
    return {
      reason,
      brief,
      message: message || brief,
      severity: 'hopeless',
      nextStep: 'Correct the image name and release again.'
    }
  }
  if (!PULL_FAILURES.includes(reason)) return undefined

  const since = reason === 'ImagePullBackOff' ? firstPullOf(pod) : undefined
  const lasting = view.heldFor(`pull of ${pod.metadata.uid ?? ''} ${status.name}`, FAILED_PULLS_TO_GIVE_UP_MS, since)
  const brief = `cannot pull image ${image}`
  return {
    // The kubelet alternates between two reasons for the one problem.
    sameAs: brief,
    reason,
    brief,
    message: message.includes(image) ? message : [brief, message].filter(Boolean).join(': '),
    severity: lasting ? 'persistent' : 'broken',
    nextStep: 'Check that the image is published and that the pod may pull it.'
  }
}

/** An image is first pulled when the pod starts, or once the init containers before it are done. */
function firstPullOf({status}: Pod): number | undefined {
  const finished = (status?.initContainerStatuses ?? []).map(({state}) => state?.terminated?.finishedAt)
  const times = [status?.startTime, ...finished].map(timeOf).filter(time => time !== undefined)
  return times.length > 0 ? Math.max(...times) : undefined
}

function startFault({name, state}: ContainerStatus): Fault | undefined {
  const {reason = '', message = ''} = state?.waiting ?? {}
  if (!reason || ORDINARY_WAITS.includes(reason)) return undefined
  const brief = `cannot start container ${name}`
  const nextStep =
    reason === 'CreateContainerConfigError' ? 'Create what the container refers to, or correct the reference.' : ''
  return {reason, brief, message: message || brief, severity: 'broken', nextStep}
}

function crashFault(pod: Pod, status: ContainerStatus, {view, remarks}: Context): Fault | undefined {
  const {name, state, lastState, restartCount = 0} = status
  const backingOff = state?.waiting?.reason === 'CrashLoopBackOff'
  const end = state?.terminated ?? lastState?.terminated
  // The reason vanishes during each restart, so the count has to tell.
  const crashed = state?.terminated
    ? state.terminated.exitCode !== 0
    : backingOff || (restartCount > 0 && !status.ready)
  if (!crashed) return undefined

  const namespace = namespaceOf(pod)
  const previous = !state?.terminated
  remarks.wantLog({via: view.via, namespace, pod: pod.metadata.name, container: name, previous})
  const isInit = pod.status?.initContainerStatuses?.includes(status) ?? false
  const what = `${isInit ? 'init container' : 'container'} ${name} ${howItEnded(end)}`
  const outOfMemory = end?.reason === 'OOMKilled'
  const logs = `kubectl logs ${pod.metadata.name} -n ${namespace} -c ${name}${previous ? ' --previous' : ''}`
  return {
    sameAs: what,
    reason: outOfMemory ? 'OOMKilled' : restartCount > 0 || backingOff ? 'CrashLoopBackOff' : (end?.reason ?? 'Error'),
    brief: `crashes: ${what}`,
    message: restartCount > 0 ? `${what}, ${count(restartCount, 'restart')}` : what,
    severity: restartCount >= RESTARTS_TO_GIVE_UP ? 'persistent' : 'broken',
    nextStep: outOfMemory
      ? "Raise the container's memory limit."
      : `Read its log with \`${logs}\`, or set \`pod-log-lines\`.`
  }
}

export function howItEnded(end: Termination | undefined): string {
  if (end?.exitCode === undefined) return 'stopped'
  return `${end.reason === 'OOMKilled' ? 'ran out of memory and ' : ''}exited with code ${end.exitCode}`
}
