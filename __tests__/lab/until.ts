import {setTimeout as sleep} from 'node:timers/promises'

// Only a broken test waits this long, so it can afford a loaded machine.
const PATIENCE_MS = 120_000
const POLL_MS = 25

/** Resolves with the first truthy answer. An error thrown by the probe ends the wait. */
export async function until<T>(
  what: string,
  probe: () => T | Promise<T>,
  {patienceMs = PATIENCE_MS, pollMs = POLL_MS} = {}
): Promise<NonNullable<T>> {
  const deadline = Date.now() + patienceMs
  for (;;) {
    const answer = await probe()
    if (answer) return answer
    if (Date.now() > deadline) throw new Error(`Waited ${patienceMs / 1000} s in vain for ${what}`)
    await sleep(pollMs)
  }
}
