// Rule 1: a kind that was absent may be installed in mid-wait.

import type {Clock} from '../model/clock.js'
import type {Clusters} from './clusters.js'
import type {Pass} from './evaluator.js'

// Each look is one conditional request, and none where all kinds are served.
const SOON_MS = 3_000
const SELDOM_MS = 30_000

/** Has discovery read again now and then. No verdict rests on it: the confirming reads ask for themselves. */
export class Rediscovery {
  private lastAt: number
  private pauseMs = Infinity
  private cancel = (): void => undefined

  constructor(
    private readonly clusters: Clusters,
    private readonly clock: Clock
  ) {
    this.lastAt = clock.now()
  }

  consider(pass: Pass): void {
    const pauseMs = couldMatter(pass) ? SOON_MS : SELDOM_MS
    if (pauseMs === this.pauseMs) return
    this.pauseMs = pauseMs
    this.schedule()
  }

  stop(): void {
    this.cancel()
  }

  // On a timer of its own, since a look that finds nothing new is not worth a pass.
  private schedule(): void {
    this.cancel()
    this.cancel = this.clock.after(this.lastAt + this.pauseMs - this.clock.now(), () => {
      this.lastAt = this.clock.now()
      this.clusters.rediscover()
      this.schedule()
    })
  }
}

/** Something is looked for in vain, or a deployer is at work and may bring CRDs. */
function couldMatter({judgement: {deployments}, readSet}: Pass): boolean {
  const moving = deployments.filter(({state}) => state === 'progressing')
  return (
    moving.length === 0 ||
    moving.some(({stage}) => stage === 'deploying') ||
    readSet.reads.some(({read, answer, size}) => read.name !== undefined && answer === 'objects' && size === 0)
  )
}
