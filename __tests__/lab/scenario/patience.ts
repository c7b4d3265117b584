// The false-green check: the action must not reach a verdict before the write that brings it.
import {setTimeout as sleep} from 'node:timers/promises'
import type {ActionResult, ActionRun} from '../action/runner.js'

// Nothing shows that the action has judged a state and rightly said nothing, so each state is held for a while.
// Too short a while could miss a fault, but cannot fail a sound run.
const HOLD_MS = 150

/** Holds the cluster as it is, and throws if the action has ended. */
export async function expectStillWaiting(run: ActionRun, when: string): Promise<void> {
  await sleep(HOLD_MS)
  if (run.hasEnded()) throw new Error(`The action ended too early, ${when}. Its log:\n${run.log}`)
}

/** The process outlives its verdict while it reports, so the document's own time is checked too. */
export function expectDecidedAfter(moment: number, {document, log}: ActionResult): void {
  const precisionMs = document.finishedAt.includes('.') ? 1 : 1000
  if (Date.parse(document.finishedAt) + precisionMs <= moment) {
    throw new Error(`The action reached ${document.verdict} before the deciding step. Its log:\n${log}`)
  }
}
