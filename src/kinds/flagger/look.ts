// Flagger looks at a Canary once an interval, and writes nothing when it finds nothing to do, or cannot do it:
// https://github.com/fluxcd/flagger/blob/v1.44.0/pkg/controller/scheduler.go

import {timerKey, type Context} from '../../judge/api/index.js'
import type {Pair} from './pair.js'
import {intervalOf, type Canary} from './resources.js'

// Flagger makes a few API calls between the start of its look and its status write.
const LOOK_TAKES_MS = 5_000

const UNCHANGED = timerKey()

/** Whether Flagger has had a look, at which it could have acted, and has left what `id` stands for as it is. */
export function outlastedLook(canary: Canary, pair: Pair, id: string, {memory}: Context): boolean {
  return !whyPutOff(canary, pair) && memory.heldFor(UNCHANGED, id, intervalOf(canary) + LOOK_TAKES_MS)
}

/** Flagger neither starts nor advances a run while its primary is short of pods. Empty if it is not. */
export function whyPutOff({spec}: Canary, {primary}: Pair): string {
  if (spec?.skipAnalysis) return ''
  const {state, replicas: {wanted = 0, updated = 0, ready = 0} = {}} = primary.judge()
  // Once the primary has missed its deadline, Flagger gives up instead.
  if (state === 'failed') return ''
  const needed = Math.floor((wanted * (spec?.analysis?.primaryReadyThreshold ?? 100)) / 100)
  if (updated >= wanted && ready >= needed) return ''
  return `Flagger does nothing while ${primary.title} has only ${ready} of ${wanted} pods ready`
}
