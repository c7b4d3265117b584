import type {Status} from '../../../judge/api/index.js'
import type {KubeObject} from '../../../model/kubernetes.js'
import {requestFetch, type Source} from '../sources.js'
import type {Walk} from './lineage.js'

/** A walk for the deployer at the end of the chain. */
export interface Trail extends Walk {
  reader: KubeObject & {spec: {suspend?: boolean}}
  /** For a release whose newest revision has the version that its HelmChart holds: when Helm made that. */
  deployedAt?: number
}

/** The source's artifact holds the awaited commit. */
export interface Arrived {
  lacking?: undefined
  /** The awaited one, or a later one. */
  commit: string
  /** When that entered the cluster. */
  fetchedAt: number
  /** When the artifact was stored, if its revision does not move with the commit. Flux wakes no reader for that. */
  unannouncedAt?: number
}

/** How far the awaited commit has come. */
export type Progress = Arrived | {lacking: Status}

/** For a source with several inputs: each that follows the commit has to have it. */
export function ofAll(inputs: readonly Progress[], {revision}: Walk): Progress {
  const urgency = (progress: Progress): number => {
    if (progress.lacking) return progress.lacking.state === 'not_following' ? 0 : 3
    return progress.commit === revision.commit ? 1 : 2
  }
  return inputs.reduce((most, next) => (urgency(next) > urgency(most) ? next : most))
}

/** There is no use in hurrying a source whose reader is suspended. */
export function hurry(source: Source, {reader, context}: Trail): void {
  if (!reader.spec.suspend) requestFetch(source, context)
}
