import {asClusterError} from '../kube/cluster.js'
import type {Clock} from '../model/clock.js'
import type {KubeObject} from '../model/kubernetes.js'
import {Bell} from './bell.js'
import type {Clusters} from './clusters.js'
import type {Examiner, Pass} from './examiner.js'
import type {RecordedRead, Recording} from './recording.js'
import {readKey, selectionOf, type Scope} from './scope.js'
import {Shelf} from './shelf.js'

export interface FreshReading {
  examiner: Examiner
  clusters: Clusters
  clock: Clock
  signal: AbortSignal
  timeIsUp: boolean
  /** Searches of long lists, of which only what they found need be read. */
  narrowed: readonly RecordedRead[]
  /** How long to wait for reads that the verdict can do without. */
  patienceMs: number
}

/** One pass over a new store, which is filled with what an earlier pass read and whatever else the judges ask for. */
export async function judgeFresh(earlier: Recording, options: FreshReading): Promise<Pass> {
  const {examiner, clock, narrowed} = options
  const store = examiner.newStore()
  const bell = new Bell(clock)
  let outstanding = 0

  const fill = async (shelf: Shelf, objects: Promise<KubeObject[]>): Promise<void> => {
    outstanding++
    try {
      shelf.replace(await objects)
    } catch (error) {
      shelf.fail(asClusterError(error))
    }
    outstanding--
    bell.ring()
  }
  const fillWhole = (shelves: readonly Shelf[]): void =>
    shelves.forEach(shelf => void fill(shelf, list(shelf.scope, options)))

  for (const search of narrowed) void fill(store.add(new Shelf(scopeOf(search), true)), findAgain(search, options))
  const narrowedKeys = new Set(narrowed.map(({read}) => readKey(read)))
  const others = earlier.reads.filter(({read, isSearch}) => !isSearch || !narrowedKeys.has(readKey(read)))
  fillWhole(store.provideFor(others.map(({read}) => read)))

  const patientUntil = clock.now() + options.patienceMs
  for (;;) {
    while (outstanding > 0 && clock.now() < patientUntil) await bell.wait(patientUntil)
    const pass = examiner.examine(store, options.timeIsUp)
    fillWhole(store.provideFor(pass.recording.unanswered))
    const decided = pass.judgement.sight !== 'loading' || pass.judgement.verdict === 'rollout_failed'
    if (outstanding === 0 || (decided && clock.now() >= patientUntil)) return pass
    if (clock.now() >= patientUntil) await bell.wait()
  }
}

/** What the search found, by name; or the whole list, if its length shows that the watch has yet to tell of something. */
async function findAgain(search: RecordedRead, options: FreshReading): Promise<KubeObject[]> {
  const {clusters, signal} = options
  const scope = scopeOf(search)
  const [size, ...parts] = await Promise.all([
    clusters.use(scope.via, signal, cluster => cluster.count(selectionOf(scope), signal)),
    ...[...search.found].map(({metadata: {namespace, name}}) => list({...scope, namespace, name}, options))
  ])
  return size === search.size && parts.every(part => part.length > 0) ? parts.flat() : list(scope, options)
}

function scopeOf({read: {via, resource, namespace}}: RecordedRead): Scope {
  return {via, resource, namespace}
}

function list(scope: Scope, {clusters, signal}: FreshReading): Promise<KubeObject[]> {
  return clusters.use(scope.via, signal, cluster => cluster.list(selectionOf(scope), signal))
}
