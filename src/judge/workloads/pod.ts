import type {Condition, KubeObject, Resource} from '../../model/kubernetes.js'
import {compareText} from '../../model/text.js'
import {conditionOf, pick, trimMetadata} from '../objects.js'
import type {View} from '../view.js'
import type {NewPods} from './kind.js'
import {listOwned} from './owned.js'

export interface Termination {
  exitCode?: number
  reason?: string
  finishedAt?: string
}

export interface ContainerStatus {
  name: string
  image?: string
  ready?: boolean
  restartCount?: number
  state?: {waiting?: {reason?: string; message?: string}; terminated?: Termination}
  lastState?: {terminated?: Termination}
}

export interface Pod extends KubeObject {
  spec?: {nodeName?: string}
  status?: {
    phase?: string
    reason?: string
    startTime?: string
    conditions?: Condition[]
    initContainerStatuses?: ContainerStatus[]
    containerStatuses?: ContainerStatus[]
  }
}

export const PODS_UNDATED = 'new pods cannot be told from old ones'
export const PODS_UNEXPLAINED = 'pods that do not start cannot be explained'

export const pods: Resource<Pod> = {
  kind: 'Pod',
  group: '',
  plural: 'pods',
  versions: ['v1'],
  trim: ({metadata, spec = {}, status = {}}) => ({
    metadata: {...trimMetadata(metadata), annotations: undefined},
    spec: pick(spec, 'nodeName'),
    status: {
      ...pick(status, 'phase', 'reason', 'startTime', 'conditions'),
      initContainerStatuses: status.initContainerStatuses?.map(trimContainer),
      containerStatuses: status.containerStatuses?.map(trimContainer)
    }
  })
}

function trimContainer(status: ContainerStatus): ContainerStatus {
  return pick(status, 'name', 'image', 'ready', 'restartCount', 'state', 'lastState')
}

export function isReady(pod: Pod): boolean {
  return conditionOf(pod, 'Ready')?.status === 'True'
}

export function containersOf({status}: Pod): ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])]
}

/** The pods of the newest revision, by name. */
export function listNewPods({owner, label, runToCompletion}: NewPods, view: View): Pod[] {
  const isLeftover = ({status: {phase = '', reason} = {}}: Pod): boolean =>
    reason === 'Evicted' || (!runToCompletion && ['Failed', 'Succeeded'].includes(phase))
  return listOwned(pods, owner.object, label, view)
    .filter(pod => !pod.metadata.deletionTimestamp && !isLeftover(pod))
    .sort((a, b) => compareText(a.metadata.name, b.metadata.name))
}
