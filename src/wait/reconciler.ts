import type {ReconcileRequest} from '../judge/api/index.js'
import type {Cluster} from '../kube/cluster.js'
import type {Clock} from '../model/clock.js'
import {messageOf} from '../model/errors.js'
import {describe} from '../model/words.js'

/** Sends each reconcile request once, in the order given, without holding up the wait. */
export class Reconciler {
  readonly warnings: string[] = []
  private readonly sent = new Set<string>()
  private queue = Promise.resolve()

  constructor(
    private readonly cluster: Cluster,
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
    private readonly onWarning: () => void
  ) {}

  send(requests: readonly ReconcileRequest[]): void {
    for (const request of requests) {
      const name = describe({...request, kind: request.resource.kind})
      const key = `${name} ${request.occasion ?? ''}`
      if (this.sent.has(key)) continue
      this.sent.add(key)
      this.queue = this.queue.then(() => this.annotate(name, request))
    }
  }

  private async annotate(name: string, request: ReconcileRequest): Promise<void> {
    // Controllers hand it back in their status, where it is compared with the cluster's own timestamps.
    const value = request.value ?? new Date(this.clock.now() + this.cluster.time().aheadMs).toISOString()
    try {
      await this.cluster.annotate(request, {[request.annotation]: value}, this.signal)
    } catch (error) {
      if (this.signal.aborted) return
      this.warnings.push(`reconcile: ${name} was not asked to look now: ${messageOf(error)}`)
      this.onWarning()
    }
  }
}
