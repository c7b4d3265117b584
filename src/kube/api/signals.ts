import {setMaxListeners} from 'node:events'
import {ClusterError} from '../cluster.js'

export function cancelled(): ClusterError {
  return new ClusterError('unreachable', 'the API server had not answered when the request was cancelled')
}

/** Calls back on abort, at once if that is past. Returns a function that stops listening. */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  // Hundreds of reads may share a signal, and Node warns of a leak from the eleventh.
  setMaxListeners(Infinity, signal)
  signal.addEventListener('abort', callback)
  if (signal.aborted) callback()
  return () => signal.removeEventListener('abort', callback)
}

/** Runs the work with a signal that aborts with any parent. AbortSignal.any would do, but leaks on Node 20. */
export async function untilAny<T>(parents: AbortSignal[], work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const child = new AbortController()
  const releases = parents.map(parent => onAbort(parent, () => child.abort()))
  try {
    return await work(child.signal)
  } finally {
    for (const release of releases) release()
  }
}

/** Stops waiting on abort, and leaves the work running for the others who share it. */
export function awaitShared<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const release = onAbort(signal, () => reject(cancelled()))
    void work.then(resolve, reject).finally(release)
  })
}
