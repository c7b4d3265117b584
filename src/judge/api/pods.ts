import type {V1ContainerStatus, V1PodSpec, V1PodStatus} from '@kubernetes/client-node'
import {defineResource, type AsJson, type KubeObject} from '../../model/kubernetes.js'
import {compareText} from '../../model/text.js'
import {pick, trimMetadata} from '../../model/trim.js'
import {conditionOf} from './objects.js'
import {listOwned, type View} from './view.js'
import type {NewPods} from './workload.js'

export type ContainerStatus = AsJson<V1ContainerStatus>

export interface Pod extends KubeObject {
  spec?: AsJson<Pick<V1PodSpec, 'nodeName'>>
  status?: AsJson<V1PodStatus>
}

export const PODS_UNDATED = 'new pods cannot be told from old ones'
export const PODS_UNEXPLAINED = 'pods that do not start cannot be explained'

export const pods = defineResource<Pod>('Pod', 'pods', ['v1'], ({metadata, spec, status = {}}) => ({
  metadata: {...trimMetadata(metadata), annotations: undefined},
  spec: pick(spec, 'nodeName'),
  status: {
    ...pick(status, 'phase', 'reason', 'startTime', 'conditions'),
    initContainerStatuses: status.initContainerStatuses?.map(trimContainer),
    containerStatuses: status.containerStatuses?.map(trimContainer)
  }
}))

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
  return listOwned(pods, owner, label, view)
    .filter(pod => !pod.metadata.deletionTimestamp && !isLeftover(pod))
    .sort((a, b) => compareText(a.metadata.name, b.metadata.name))
}
