// Workloads whose status says that they have rolled out, and pods at fixed times before NOW.
import {condition} from '../../fixtures/common.js'
import {pod, withContainer, type PodOptions} from '../../fixtures/pods.js'
import {controllerRevision, daemonSet, deployment, replicaSet, statefulSet} from '../../fixtures/workloads.js'
import type {WorkloadOptions} from '../../fixtures/workloads.js'
import {mergePatch, timestamp, type Manifest} from '../../lab/manifest.js'
import {START, type Asked} from '../fake-view.js'
import {naming, Waiting} from '../waiting.js'

export const NOW = START
export const ago = (seconds: number) => NOW - seconds * 1000
export const HOUR = 3600

export const KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'] as const
type Kind = (typeof KINDS)[number]

export const PROBE = {tcpSocket: {port: 8080}}

export interface Options extends WorkloadOptions {
  /** In place of the readiness probe of its one container. */
  container?: object
  podSpec?: object
  /** How many seconds ago a Deployment's rollout finished. */
  finished?: number
  patch?: object
}

export function workload(kind: Kind, {container, podSpec, finished = 0, patch = {}, ...counts}: Options = {}) {
  const plain = {Deployment: deployment, StatefulSet: statefulSet, DaemonSet: daemonSet}[kind](counts)
  const [main] = plain.spec.template.spec.containers
  const containers = [container ? {name: main.name, image: main.image, ...container} : main]
  const [, completed] = deployment({version: counts.version}).status.conditions
  const conditions = [
    condition('Available', true, 'MinimumReplicasAvailable'),
    {...completed, lastUpdateTime: timestamp(ago(finished))}
  ]
  const body = {spec: {template: {spec: {containers, ...podSpec}}}, status: kind === 'Deployment' ? {conditions} : {}}
  const object = mergePatch(mergePatch(plain, body), patch)
  const revisions = {Deployment: () => [replicaSet(object)], DaemonSet: () => [controllerRevision(object)]}
  const history = kind === 'StatefulSet' ? [] : revisions[kind]()
  const owner = kind === 'Deployment' ? history[0] : object
  return {
    object,
    owner,
    objects: [object, ...history],
    /** A pod that was made so many seconds ago. */
    pod: (suffix: string, age: number, options: PodOptions = {}, more: object = {}) =>
      pod(owner, {suffix, since: ago(age), ...options}, more)
  }
}

export function waitingFor([object, ...others]: Manifest[], asked: Asked = {}): Waiting {
  const wait = new Waiting([object, ...others], {...naming(object), ...asked})
  wait.cluster.now = NOW
  return wait
}

/** For how many seconds the wait goes on if nothing changes. */
export function secondsToGreen(wait: Waiting, most = 700): number {
  for (let seconds = 0; seconds <= most; seconds++) {
    if (wait.after(seconds === 0 ? 0 : 1000).verdict === 'rolled_out') return seconds
  }
  return Infinity
}

/** The pod, with a container that is ready again after a run of `ran` seconds. */
export function restarted(subject: Manifest, {restarts = 1, up = 0, ran = 2, exitCode = 1}): Manifest {
  const terminated = {exitCode, startedAt: timestamp(ago(up + 1 + ran)), finishedAt: timestamp(ago(up + 1))}
  const state = {running: {startedAt: timestamp(ago(up))}}
  return withContainer(subject, {restartCount: restarts, state, lastState: {terminated}})
}

/** The pod, with its Ready condition last changed so many seconds ago. */
export function readinessChanged(subject: Manifest, seconds: number): Manifest {
  const conditions = subject.status.conditions.map((each: {type: string}) =>
    each.type === 'Ready' ? {...each, lastTransitionTime: timestamp(ago(seconds))} : each
  )
  return mergePatch(subject, {status: {conditions}})
}

export function unschedulable(subject: Manifest, reason = 'Unschedulable'): Manifest {
  const conditions = [condition('PodScheduled', false, reason, 'Insufficient cpu')]
  return {...subject, status: {phase: 'Pending', conditions}}
}
