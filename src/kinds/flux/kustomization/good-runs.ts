// What a Kustomization's status tells of when it last read its inputs and applied them.
import {conditionOf, idOf, timeOf, valueKey, type Context} from '../../../judge/api/index.js'
import {parseGoDuration} from '../../../model/duration.js'
import {EVENT_LAG_MS} from './changes.js'
import type {Kustomization, Runs} from './resource.js'

const RUN_BEGAN = valueKey<number>()
const GOOD_RUN_BEGAN = valueKey<number>()

/** When the last good run began that was watched from its start; 0 for none. */
export function watchRuns(object: Kustomization, {memory}: Context): number {
  const {status, lastTransitionTime} = conditionOf(object, 'Ready') ?? {}
  const id = idOf(object)
  const beganAt = memory.get(RUN_BEGAN, id)
  if (status === 'True' && beganAt !== undefined && (timeOf(lastTransitionTime) ?? 0) >= beganAt) {
    memory.set(GOOD_RUN_BEGAN, id, beganAt)
  }
  if (status === 'Unknown') memory.set(RUN_BEGAN, id, timeOf(lastTransitionTime))
  return memory.get(GOOD_RUN_BEGAN, id) ?? 0
}

/** When its last good run began at the earliest, as its status tells. */
export function recordedStart(object: Kustomization): number {
  const {history = [], lastHandledReconcileAt} = object.status ?? {}
  const starts = history
    .filter(isGood)
    .map(runs => endOf(runs) - (parseGoDuration(runs.lastReconciledDuration ?? '') ?? Infinity))
  const ready = conditionOf(object, 'Ready')
  // Flux calls a request handled even when the Kustomization is suspended.
  if (ready?.status !== 'True' || object.spec.suspend) return Math.max(0, ...starts)
  const longestRunMs = parseGoDuration(object.spec.timeout ?? object.spec.interval ?? '') ?? Infinity
  const byReady = (timeOf(ready.lastTransitionTime) ?? 0) - longestRunMs
  return Math.max(0, ...starts, byReady, timeOf(lastHandledReconcileAt) ?? 0)
}

/** Other manifests from the same revision can only come of other variables. */
export function hasRebuiltAround({status}: Kustomization, at: number): boolean {
  const [newest, before] = status?.history ?? []
  const isOfSameRevision = newest?.metadata?.revision === before?.metadata?.revision
  const isNew = (timeOf(newest?.firstReconciled) ?? 0) >= Math.max(at - EVENT_LAG_MS, endOf(before))
  return before !== undefined && [newest, before].every(isGood) && isOfSameRevision && isNew
}

function isGood(runs: Runs | undefined): boolean {
  return runs?.lastReconciledStatus === 'ReconciliationSucceeded'
}

export function endOf(runs: Runs | undefined): number {
  return timeOf(runs?.lastReconciled) ?? 0
}
