import type {Policy} from '../model/goal.js'
import type {KubeObject} from '../model/kubernetes.js'
import type {Cache} from './cache.js'
import type {Evaluator, Pass} from './evaluator.js'
import type {Store} from './store.js'

/** While `stable-for` runs, no state goes unjudged: a watch that catches up may bring a relapse and its end at once. */
export class Hold {
  private isHolding = false
  private readonly unjudged = new Set<KubeObject>()

  constructor(
    private readonly evaluator: Evaluator,
    private readonly policy: Policy
  ) {}

  consider({judgement}: Pass): void {
    const isMoving = judgement.deployments.some(({state}) => state === 'progressing')
    this.isHolding = this.policy.stableForMs > 0 && !isMoving && this.evaluator.memory.restsOnSight
    this.unjudged.clear()
  }

  beforeChange(store: Store, cache: Cache, next: KubeObject): void {
    const present = this.isHolding ? cache.find(next) : undefined
    if (!present) return
    if (this.unjudged.has(present)) this.judge(store)
    if (this.evaluator.sight.restsOn(cache, present)) this.unjudged.add(next)
  }

  private judge(store: Store): void {
    try {
      this.consider(this.evaluator.evaluate(store, false))
    } catch {
      // It must not break the watch. The loop's own pass meets the same error, and ends the wait.
      this.isHolding = false
    }
  }
}
