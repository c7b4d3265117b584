// Plays a recording to the real loop and API client, in-process and on a virtual clock.
import {Secrets} from '../../../src/model/secrets.js'
import {Rig} from '../../wait/rig.js'
import {randomFrom, storm} from '../../wait/storm.js'
import {selectionOf} from '../embedded/selection.js'
import {BUILT_IN_KINDS} from '../kinds.js'
import {groupOf, type Manifest} from '../manifest.js'
import {shippedRules} from '../shipped-roles.js'
import {reportOf, type Wait} from './expectation.js'
import {asChange, pushTo, stateAfter, type Recording} from './recording.js'

const READING = shippedRules('cluster-role')
const ASKING = [...READING, ...shippedRules('reconcile')]

export interface Replayed extends Wait {
  /** Whether any of its lists or watches would have selected the object. */
  asksFor(object: Manifest): boolean
}

/** Starts the wait at that starting point. With a seed, its streams are delayed and cut. */
export async function replay(recording: Recording, point: number, seed?: number): Promise<Replayed> {
  const {objects, changes, commits, kinds, inputs} = recording
  const startedAt = timeOf(point, recording)
  const rig = new Rig(stateAfter(objects, changes.slice(0, point)), {crds: kinds, now: recording.startedAt + startedAt})
  rig.network.token = rig.api.access.addUser('waiter', inputs.reconcile === 'true' ? ASKING : READING)
  rig.digestOf = ({name, version}) =>
    recording.published.findLast(
      ({at, reference}) => recording.startedAt + at <= rig.clock.now() && reference.endsWith(`/${name}:${version}`)
    )?.digest ?? ''
  rig.github.repository = recording.repository
  for (const commit of commits.filter(({at}) => at <= startedAt)) pushTo(rig.github, commit)
  const toCome = [
    ...commits
      .filter(({at}) => at > startedAt)
      .map(commit => ({at: commit.at, happen: () => pushTo(rig.github, commit)})),
    ...changes.slice(point).map(change => ({at: change.at, happen: () => rig.apply([asChange(change)])}))
  ].map(({at, happen}) => rig.clock.after(at - startedAt, happen))

  const random = seed === undefined ? undefined : randomFrom(seed)
  if (random) rig.network.weather = storm(rig, random)
  rig.start({version: '', charts: '', timeout: '', ...inputs}, random)
  const result = await rig.end(() => toCome.forEach(cancel => cancel()))
  const {verdict, reason, afterMs} = result
  return {
    startedAt,
    endedAt: startedAt + afterMs,
    verdict,
    reason,
    asksFor(object) {
      const served = [...BUILT_IN_KINDS, ...kinds].find(
        ({kind, group}) => kind === object.kind && group === groupOf(object.apiVersion)
      )!
      return rig.network.sent.some(call => call.plural === served.plural && selectionOf(served, call).matches(object))
    },
    // Few are ever read. The engine, which a replay leaves out, would redact them.
    get report() {
      return reportOf(new Secrets().redactAll(result))
    },
    get meanwhile() {
      return new Secrets().redactAll(rig.told).map(reportOf).join('\n')
    }
  }
}

export function timeOf(point: number, {changes}: Recording): number {
  return point === 0 ? 0 : changes[point - 1].at
}
