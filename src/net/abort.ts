import {setMaxListeners} from 'node:events'

/** Stops waiting when the signal aborts. The work goes on, for others who may share it. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal, failure: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    const forget = onAbort(signal, () => reject(failure()))
    void work.then(resolve, reject).finally(forget)
  })
}

/** Calls back on abort, or at once if that is past. Returns the function that stops listening. */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  if (signal.aborted) callback()
  else signal.addEventListener('abort', callback, {once: true})
  return () => signal.removeEventListener('abort', callback)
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
