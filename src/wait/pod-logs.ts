import type {FailingContainer} from '../judge/api/index.js'
import {asClusterError} from '../kube/cluster.js'
import {within, type Clock} from '../model/clock.js'
import {messageOf} from '../model/errors.js'
import type {Clusters} from './clusters.js'

export interface PodLog {
  namespace: string
  pod: string
  container: string
  text: string
}

// Replicas fail alike, and a log is only a help: neither may flood the output or hold up the verdict.
const MOST_LOGS = 5
const LOG_MS = 3_000

/** Fetches the log of a failing container as soon as it is known, before a rollback can remove it. */
export class PodLogs {
  readonly warnings = new Set<string>()
  private readonly fetches = new Map<string, Promise<void>>()
  private readonly outputs = new Set<string>()

  constructor(
    private readonly clusters: Clusters,
    private readonly options: {lines: number; clock: Clock; signal: AbortSignal; onLog: (log: PodLog) => void}
  ) {}

  fetch(containers: readonly FailingContainer[]): void {
    for (const container of containers) {
      // A pod's name is its owner's and a suffix.
      const key = `${container.namespace} ${container.pod.replace(/-[^-]*$/, '')} ${container.container}`
      if (container.output !== undefined) this.show(key, container, container.output)
      else if (!this.fetches.has(key) && this.fetches.size < MOST_LOGS) this.fetches.set(key, this.read(container))
    }
  }

  async settled(): Promise<void> {
    await Promise.all(this.fetches.values())
  }

  private show(key: string, {namespace, pod, container}: FailingContainer, output: string): void {
    if (this.outputs.has(key) || this.outputs.size >= MOST_LOGS) return
    this.outputs.add(key)
    const text = output.trimEnd().split('\n').slice(-this.options.lines).join('\n')
    this.options.onLog({namespace, pod, container, text})
  }

  private async read({via, namespace, pod, container, previous}: FailingContainer): Promise<void> {
    const {lines, clock, signal, onLog} = this.options
    try {
      const text = await within(clock, LOG_MS, signal, limit =>
        this.clusters.use(via, limit, cluster => cluster.podLog({namespace, pod, container, lines, previous}, limit))
      )
      onLog({namespace, pod, container, text})
    } catch (error) {
      if (signal.aborted) return
      const subject = asClusterError(error).failure === 'forbidden' ? 'no log' : `no log of pod ${namespace}/${pod}`
      this.warnings.add(`pod-log-lines: ${subject} can be shown: ${messageOf(error)}`)
    }
  }
}
