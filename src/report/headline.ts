import type {Snapshot} from '../model/snapshot.js'
import {clip, oneLine} from '../model/text.js'
import {joined} from './text.js'
import {timeTaken} from './time.js'
import {badgeOf, targetOf} from './verdict-words.js'

// GitHub refuses a longer status description, and one with characters beyond the Basic Multilingual Plane.
const LONGEST_DESCRIPTION = 140
const UNWANTED = /[`\u{10000}-\u{10ffff}]/gu

function labelled(label: string, reason: string): string {
  const repeatsLabel = reason.startsWith(`${label.toLowerCase()} `)
  return repeatsLabel ? label + reason.slice(label.length) : joined(': ', [label, reason])
}

/** Short plain text for a commit status. It changes only when the snapshot does. */
export function headline(snapshot: Snapshot): string {
  const {label} = badgeOf(snapshot)
  const text =
    snapshot.verdict === 'rolled_out'
      ? joined(' in ', [joined(' ', [label, targetOf(snapshot)]), timeTaken([snapshot], NaN)])
      : labelled(label, snapshot.reason)
  return clip(oneLine(text.replace(UNWANTED, '')), LONGEST_DESCRIPTION)
}
