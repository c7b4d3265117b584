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
