import type {Query} from '../view.js'

export interface LabelSelector {
  matchLabels?: Record<string, string>
  matchExpressions?: {key: string; operator: string; values?: string[]}[]
}

interface Container {
  name: string
  image?: string
  [field: string]: unknown
}

export interface PodTemplate {
  metadata?: {labels?: Record<string, string>; annotations?: Record<string, string>}
  spec?: {
    containers?: Container[]
    initContainers?: Container[]
    nodeSelector?: Record<string, string>
    [field: string]: unknown
  }
}

/** On the pods of whatever keeps its history in ControllerRevisions. */
export const REVISION_LABEL = 'controller-revision-hash'

/** One label that all of a selector's objects carry. It only narrows a read: the owner's uid decides. */
export function narrowingLabel(selector: LabelSelector | undefined): Query['label'] {
  const [first] = Object.entries(selector?.matchLabels ?? {})
  return first && {key: first[0], value: first[1]}
}
