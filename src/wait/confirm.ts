import {asClusterError} from '../kube/cluster.js'
import {within, type Clock} from '../model/clock.js'
import type {KubeObject} from '../model/kubernetes.js'
import {passes} from '../model/verdict.js'
import {Bell} from './bell.js'
import type {Clusters} from './clusters.js'
import type {Examiner, Pass} from './examiner.js'
import type {RecordedRead} from './recording.js'
import {readKey, type Scope} from './scope.js'
import {Shelf} from './shelf.js'

// A shorter list is read again whole, which also shows what has newly come to match.
const LONG_LIST = 100
const MOST_READ_BY_NAME = 20
// Objects that never stop changing, such as an autoscaled Deployment, must not keep a verdict from us.
const MOST_ROUNDS = 3
// How long a verdict waits for reads that would only explain it.
const EXPLANATION_MS = 3_000

export interface Confirmation {
  examiner: Examiner
  clusters: Clusters
  clock: Clock
  timeIsUp: boolean
  /** Reads that are unanswered after this long count as failed. */
  limitMs: number
  /** Whether long lists are read whole too. */
  thorough: boolean
  signal: AbortSignal
}

/**
 * Judges again on fresh reads of what the pass looked at, all sent at once.
 *
 * Watches describe different moments: a deployer can be seen ready beside a cached, old and healthy workload. These
 * reads are sent after the deployer was seen, so its workloads are read after it. If anything has changed since, that
 * order no longer holds for the new state, and they are read once more.
 */
export async function confirm(suggested: Pass, options: Confirmation): Promise<Pass> {
  const whole = options.thorough || ['not_applicable', 'usage'].includes(suggested.judgement.verdict)
  const long = suggested.recording.reads.filter(({isSearch, shelf}) => isSearch && (shelf?.size ?? 0) > LONG_LIST)
  const narrowed = new Set(whole ? [] : long.map(({read}) => readKey(read)))

  return within(options.clock, options.limitMs, options.signal, async signal => {
    let previous = suggested
    for (let round = 1; ; round++) {
      const fresh = await judgeFresh(previous.recording.reads, narrowed, {...options, signal})
      const {verdict} = fresh.judgement
      const restsOnOrder =
        verdict !== 'pending' && (passes(verdict) || (verdict === 'rollout_failed' && fresh.recording.complete))
      const unchanged = fresh.recording.kindsThatDiffer(previous.recording, 'resourceVersion').size === 0
      if (!restsOnOrder || unchanged || round === MOST_ROUNDS) return fresh
      // A changed spec can change what matches.
      if (fresh.recording.kindsThatDiffer(previous.recording, 'generation').size > 0) narrowed.clear()
      previous = fresh
    }
  })
}

async function judgeFresh(
  expected: readonly RecordedRead[],
  narrowed: Set<string>,
  options: Confirmation
): Promise<Pass> {
  const {examiner, clusters, clock, signal} = options
  const store = examiner.newStore()
  const bell = new Bell(clock)
  const outstanding = new Set<Shelf>()

  const fill = async (shelf: Shelf, parts: readonly Scope[]): Promise<void> => {
    outstanding.add(shelf)
    try {
      shelf.replace((await Promise.all(parts.map(part => clusters.list(part, signal)))).flat())
    } catch (caught) {
      const error = asClusterError(caught)
      shelf.fail(error)
      clusters.noteFailure(shelf.scope.via, error)
    }
    outstanding.delete(shelf)
    bell.ring()
  }
  const fillWhole = (shelves: readonly Shelf[]): void => shelves.forEach(shelf => void fill(shelf, [shelf.scope]))

  const byName = expected.filter(
    ({read, isSearch, found}) => isSearch && narrowed.has(readKey(read)) && found.size <= MOST_READ_BY_NAME
  )
  for (const {read, found} of byName) {
    const scope = {via: read.via, resource: read.resource, namespace: read.namespace}
    const only = ({metadata}: KubeObject): Scope => ({...scope, namespace: metadata.namespace, name: metadata.name})
    void fill(store.add(new Shelf(scope, true)), [...found].map(only))
  }
  fillWhole(store.provideFor(expected.filter(recorded => !byName.includes(recorded)).map(({read}) => read)))

  const patientUntil = clock.now() + EXPLANATION_MS
  for (;;) {
    while (outstanding.size > 0 && clock.now() < patientUntil) await bell.wait(patientUntil)
    const pass = examiner.examine(store, options.timeIsUp)
    fillWhole(store.provideFor(pass.recording.unanswered))
    const decided = pass.judgement.sight !== 'loading' || pass.judgement.verdict === 'rollout_failed'
    if (outstanding.size === 0 || (decided && clock.now() >= patientUntil)) return pass
    if (clock.now() >= patientUntil) await bell.wait()
  }
}
