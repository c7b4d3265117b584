// Rule 7: ages are measured on the cluster's clock.

import {serverTime} from '../../model/retry-after.js'
import type {ClusterTime} from '../cluster.js'

const SECOND_MS = 1_000
// A header from 1970 or 2099 tells of a broken proxy. Certificates would not outlast such a clock.
const ABSURD_MS = 30 * 24 * 3_600_000
// The API servers of one cluster differ a little, and each caches the header's text for a moment.
const SLACK_MS = 2_000
// One odd reply moves nothing. So many in a row show that a clock has been set.
const REPLIES_TO_BELIEVE = 3

/** By how much the server's clock is ahead of ours. */
interface Bounds {
  least: number
  most: number
}

/** Learns an API server's clock from the `Date` headers of its replies. Until there is one, it is taken for ours. */
export class ServerClock {
  private bounds?: Bounds
  private dissent?: {bounds: Bounds; replies: number}
  private aheadMs = 0

  /** `now` is the earliest that it can be there, so that nothing is taken for older than it is. */
  timeAt(ours: number): ClusterTime {
    return {now: ours + (this.bounds?.least ?? 0), aheadMs: this.aheadMs}
  }

  /** The header has whole seconds, and was written at some moment between the two times. */
  hear(headers: Readonly<Record<string, unknown>>, sentAt: number, receivedAt: number): void {
    const date = serverTime(headers, NaN)
    if (!(Math.abs(date - receivedAt) < ABSURD_MS)) return
    const heard = {least: date - receivedAt, most: date + SECOND_MS - sentAt}
    const agreed = this.bounds ? narrow(this.bounds, heard) : heard
    if (agreed) this.adopt(agreed)
    else this.noteDissent(heard)
  }

  private noteDissent(heard: Bounds): void {
    const bounds = this.dissent && narrow(this.dissent.bounds, heard)
    this.dissent = {bounds: bounds ?? heard, replies: bounds && this.dissent ? this.dissent.replies + 1 : 1}
    if (this.dissent.replies === REPLIES_TO_BELIEVE) this.adopt(this.dissent.bounds)
  }

  private adopt(bounds: Bounds): void {
    const {least, most} = (this.bounds = bounds)
    this.dissent = undefined
    // A slow reply, such as the first, leaves `most` far too high.
    if (this.aheadMs < least || this.aheadMs > most + SECOND_MS) this.aheadMs = Math.min(most, least + SECOND_MS)
  }
}

/** Undefined when they contradict each other. `least` never falls, so time does not run backwards. */
function narrow(known: Bounds, heard: Bounds): Bounds | undefined {
  if (heard.least > known.most + SLACK_MS || heard.most < known.least - SLACK_MS) return undefined
  const least = Math.max(known.least, heard.least)
  return {least, most: Math.max(least, Math.min(known.most, heard.most))}
}
