/** Handed to whatever waits, so that tests can run an hour in a moment. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number
  /** Calls back once after the delay, and returns a function that cancels the call. */
  after(ms: number, callback: () => void): () => void
}

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.min(Math.max(ms, 0), LONGEST_TIMER_MS))
    return () => clearTimeout(timer)
  }
}

/** Resolves after the delay, or as soon as the signal aborts. It never rejects. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve()
  return new Promise(resolve => {
    const wake = (): void => {
      cancel()
      signal?.removeEventListener('abort', wake)
      resolve()
    }
    const cancel = clock.after(ms, wake)
    signal?.addEventListener('abort', wake)
  })
}

/** Runs the work with a signal that aborts after the limit, with the parent, or when the work is over. */
export async function within<T>(
  clock: Clock,
  ms: number,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>
): Promise<T> {
  const limit = new AbortController()
  const abort = (): void => limit.abort()
  const cancel = clock.after(ms, abort)
  if (parent?.aborted) abort()
  parent?.addEventListener('abort', abort)
  try {
    return await work(limit.signal)
  } finally {
    cancel()
    parent?.removeEventListener('abort', abort)
    abort()
  }
}
