// Rule 1: a kind that was absent may be installed in mid-wait.

import type {Clock} from '../model/clock.js'
import type {Clusters} from './clusters.js'
import type {Pass} from './evaluator.js'

// Each look is one conditional request, and none where all kinds are served.
const PAUSE_MS = 3_000

/** Has discovery read again while something is looked for in vain. The confirming reads ask for themselves. */
export class Rediscovery {
  private cancel: (() => void) | undefined

  constructor(
    private readonly clusters: Clusters,
    private readonly clock: Clock
  ) {}

  consider(pass: Pass): void {
    if (!looksInVain(pass)) this.stop()
    else if (!this.cancel) this.schedule()
  }

  stop(): void {
    this.cancel?.()
    this.cancel = undefined
  }

  // On a timer of its own, since a look that finds nothing new is not worth a pass.
  private schedule(): void {
    this.cancel = this.clock.after(PAUSE_MS, () => {
      this.clusters.rediscover()
      this.schedule()
    })
  }
}

function looksInVain({judgement: {deployments}, readSet}: Pass): boolean {
  return (
    !deployments.some(({state}) => state === 'progressing') ||
    readSet.reads.some(({read, answer, size}) => read.name !== undefined && answer === 'objects' && size === 0)
  )
}
