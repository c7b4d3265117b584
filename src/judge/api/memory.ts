import {keyOf, type KubeObject} from '../../model/kubernetes.js'

/** Names one thing that is remembered, and carries its type. Declare it once, beside the code that uses it. */
export interface Key<Holds> {
  readonly number: number
  readonly holds?: Holds
  /** Set by `deadlineKey`. */
  readonly runsUnseen?: boolean
}

let keys = 0

export type ValueKey<T> = Key<{value: T}>

export const valueKey = <T>(): ValueKey<T> => ({number: keys++})
export const flagKey = (): Key<'flag'> => ({number: keys++})
/** Its time starts again after any in which we could not see. */
export const timerKey = (): Key<'timer'> => ({number: keys++})
/** A timer that runs on through an outage. Only for one whose running out never leads to a green. */
export const deadlineKey = (): Key<'timer'> => ({number: keys++, runsUnseen: true})

/** What judges carry from one pass to the next. `id` says of which object, spec or attempt it is. */
export interface Memory {
  get<T>(key: ValueKey<T>, id: string): T | undefined
  set<T>(key: ValueKey<T>, id: string, value: NoInfer<T> | undefined): void
  /** Whether this has been true, on this pass or an earlier one. */
  seen(key: Key<'flag'>, id: string, isTrue?: boolean): boolean
  /**
   * Whether every pass for that long has asked. Another pass is made when it falls due.
   * `since` is when it began, where the cluster tells, and on that cluster's clock. No outage changes such an age.
   */
  heldFor(key: Key<'timer'>, id: string, ms: number, since?: number): boolean
  /** A memory whose flags and timers count in this scope alone. Values only explain, and are shared. */
  within(scope: string): Memory
  /** A memory that measures ages on another cluster's clock, which shows this time. */
  at(now: number): Memory
}

type Detail = string | number | undefined

/** Tells an object from a later one of the same name. */
export function idOf(object: KubeObject, ...details: Detail[]): string {
  return [object.metadata.uid ?? keyOf(object), ...details].join(' ')
}

/** Like `idOf`, and changes with each new spec. */
export function specIdOf(object: KubeObject, ...details: Detail[]): string {
  return idOf(object, object.metadata.generation, ...details)
}
