import type {Context} from '../../src/judge/context.js'
import {RemarkList} from '../../src/judge/remarks.js'
import {Unavailable, type Query, type View} from '../../src/judge/view.js'
import type {Goal} from '../../src/model/request.js'
import {Memory} from '../../src/wait/memory.js'

export const START = Date.parse('2026-01-01T12:00:00Z')

export function goal(overrides: Partial<Goal> = {}): Goal {
  return {
    version: '1.2.0',
    charts: ['shop'],
    chartsNamed: true,
    workloads: [],
    revision: '',
    repositoryUrl: '',
    namespaces: [],
    timeoutMs: 1_800_000,
    followTimeoutMs: 0,
    stableForMs: 0,
    reconcile: false,
    failFast: false,
    strict: false,
    onPause: 'wait',
    remoteClusters: false,
    podLogLines: 0,
    ...overrides
  }
}

/** Manifests in memory. Change `objects` and `now` between passes to follow a timeline. */
export class FakeCluster {
  now = START
  /** By kind: why it cannot be read. */
  unavailable: Record<string, Unavailable['why']> = {}
  /** The commits that contain the awaited revision. */
  containing: string[] = []
  /** By the name of their kubeconfig Secret. */
  remotes: Record<string, FakeCluster> = {}
  /** What the latest pass asked for. */
  asked: Query[] = []
  private readonly memory = new Memory()

  constructor(public objects: any[] = []) {}

  /** One pass: what the judge returns, and what it remarked. */
  pass<T>(judge: (context: Context) => T, overrides: Partial<Goal> = {}) {
    this.asked = []
    const remarks = new RemarkList()
    this.memory.beginPass(this.now)
    const result = judge({view: this.view(this, []), goal: goal(overrides), remarks})
    this.memory.forgetUnstated()
    return {result, remarks, warnings: [...remarks.warnings]}
  }

  private view(cluster: FakeCluster, via: View['via']): View {
    const list = (query: Query, where: (object: any) => boolean = () => true): any[] => {
      const {resource, namespace, name, label, filed} = query
      this.asked.push(query)
      const why = cluster.unavailable[resource.kind]
      const scope = via.length > 0 ? 'workload cluster' : namespace ? 'one namespace' : 'all namespaces'
      if (why) throw new Unavailable(why, `cannot list ${resource.plural}`, scope)
      return cluster.objects
        .filter(({kind, metadata}) => kind === resource.kind && (!namespace || metadata.namespace === namespace))
        .filter(({metadata}) => !name || metadata.name === name)
        .filter(({metadata}) => !label || metadata.labels?.[label.key] === label.value)
        .map(object => resource.trim(structuredClone(object)))
        .filter(object => !filed || filed.index.keysOf(object).includes(filed.key))
        .filter(where)
    }
    return {
      now: this.now,
      via,
      list,
      search: list,
      get: (resource, namespace, name) => list({resource, namespace, name})[0],
      containsRevision: commit => this.containing.includes(commit),
      heldFor: (fact, ms, since) => this.memory.heldFor(fact, ms, since),
      remember: (fact, detail) => this.memory.details.set(fact, detail),
      remembers: fact => this.memory.details.has(fact),
      recall: fact => this.memory.details.get(fact),
      through: secret => this.view(cluster.remotes[secret.name], [...via, secret])
    }
  }
}
