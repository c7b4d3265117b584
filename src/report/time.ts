import {isPending, type Snapshot} from '../model/snapshot.js'
import {formatDuration} from '../model/words.js'

/** To the second. Empty when either end is not a time. */
export function between(from: number, to: number): string {
  return Number.isNaN(to - from) ? '' : formatDuration(Math.round((to - from) / 1000) * 1000)
}

/** `14:03:20 UTC`. Empty when it is not a time. */
export function clockTime(time: string | undefined): string {
  const date = new Date(time ?? '')
  return Number.isNaN(date.getTime()) ? '' : `${date.toISOString().slice(-13, -5)} UTC`
}

export function startOf(snapshots: readonly Snapshot[]): number {
  return Math.min(...snapshots.map(snapshot => Date.parse(snapshot.startedAt)))
}

/** The moment that a snapshot describes. */
export function momentOf(snapshot: Snapshot, now: number): number {
  return isPending(snapshot) ? now : Date.parse(snapshot.finishedAt)
}

/** From the first start to the last finish, or until now. */
export function timeTaken(snapshots: readonly Snapshot[], now: number): string {
  return between(startOf(snapshots), Math.max(...snapshots.map(snapshot => momentOf(snapshot, now))))
}
