import {setMaxListeners} from 'node:events'
import {ClusterError} from '../cluster.js'
import {onAbort} from '../http/abort.js'

export function cancelled(): ClusterError {
  return new ClusterError('unreachable', 'the API server had not answered when the request was cancelled')
}

/** Runs the work with a signal that aborts with any parent. AbortSignal.any would do, but leaks on Node 20. */
export async function untilAny<T>(parents: AbortSignal[], work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const child = new AbortController()
  // Hundreds of reads may share a signal, and Node warns of a leak from the eleventh.
  setMaxListeners(Infinity, ...parents)
  const releases = parents.map(parent => onAbort(parent, () => child.abort()))
  try {
    return await work(child.signal)
  } finally {
    for (const release of releases) release()
  }
}
