import type {KubeObject, Resource} from '../../model/kubernetes.js'
import {count} from '../../model/words.js'
import {generationIsObserved, hasOwnerOfKind, pick, trimMetadata} from '../objects.js'
import {awaitsDeletion, progressing, replicaCounts, rolledOut, specNotSeen} from './kind.js'
import type {WorkloadJudgement, WorkloadKind} from './kind.js'
import {listOwned} from './owned.js'
import {narrowingLabel, REVISION_LABEL, type LabelSelector, type PodTemplate} from './pod-template.js'

export interface DaemonSet extends KubeObject {
  spec: {selector?: LabelSelector; template?: PodTemplate; updateStrategy?: {type?: string}}
  status?: {
    observedGeneration?: number
    desiredNumberScheduled?: number
    currentNumberScheduled?: number
    updatedNumberScheduled?: number
    numberAvailable?: number
  }
}

interface ControllerRevision extends KubeObject {
  revision: number
}

const controllerRevisions: Resource<ControllerRevision> = {
  kind: 'ControllerRevision',
  group: 'apps',
  plural: 'controllerrevisions',
  versions: ['v1'],
  trim: ({metadata, revision}) => ({metadata: trimMetadata(metadata), revision})
}

export const daemonSet: WorkloadKind<DaemonSet> = {
  resource: {
    kind: 'DaemonSet',
    group: 'apps',
    plural: 'daemonsets',
    versions: ['v1'],
    trim: ({metadata, spec, status}) => ({
      metadata: trimMetadata(metadata),
      spec: pick(spec, 'selector', 'template', 'updateStrategy'),
      status
    })
  },
  shortNames: ['ds'],
  essential: true,
  alsoReads: [controllerRevisions],
  judge(set) {
    if (!generationIsObserved(set)) return specNotSeen()
    return {...climb(set), replicas: replicaCounts(countsOf(set))}
  },
  newPods(set, {view}) {
    if (!generationIsObserved(set)) return undefined
    const revisions = listOwned(controllerRevisions, set, narrowingLabel(set.spec.selector), view)
    const [newest] = revisions.toSorted((a, b) => b.revision - a.revision)
    const value = newest?.metadata.labels?.[REVISION_LABEL]
    if (value === undefined) return undefined
    return {owner: {kind: 'DaemonSet', object: set}, label: {key: REVISION_LABEL, value}}
  },
  ignores: set => hasOwnerOfKind(set, 'Canary')
}

function countsOf({status = {}}: DaemonSet): Record<'wanted' | 'updated' | 'old' | 'available', number> {
  const wanted = status.desiredNumberScheduled ?? 0
  const updated = status.updatedNumberScheduled ?? 0
  const old = Math.max(0, (status.currentNumberScheduled ?? wanted) - updated)
  return {wanted, updated, old, available: status.numberAvailable ?? 0}
}

function climb(set: DaemonSet): WorkloadJudgement {
  const {wanted, updated, old, available} = countsOf(set)
  const progress = `updated on ${updated} of ${count(wanted, 'node')}`
  if (updated < wanted && old > 0 && set.spec.updateStrategy?.type === 'OnDelete') {
    return awaitsDeletion(progress)
  }
  if (updated < wanted) return progressing(progress)
  if (available < wanted) return progressing(`available on ${available} of ${count(wanted, 'node')}`)
  return rolledOut(wanted === 0 ? 'no node matches, so nothing runs' : '')
}
