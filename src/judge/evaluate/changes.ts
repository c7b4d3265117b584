// Rules 3 and 4 for ConfigMaps and Secrets, which we do not read: the deployers tell whether a release changed one.

import type {ObjectName} from '../../model/kubernetes.js'
import {describe, listSome} from '../../model/words.js'
import {CLOCK_SLACK_MS, idOf, needsPerson, progressing, timeOf, timerKey, unverified} from '../api/index.js'
import type {Applied, Context, DeployerJudgement, Subject, WorkloadKind} from '../api/index.js'
import type {Parent} from './evaluate.js'
import type {Node} from './node.js'

export type Applier = Pick<DeployerJudgement, 'release' | 'managed'>

// A deployer's record of a run follows the status that ends it.
const RECORD_TAKES_MS = 3_000
const UNRECORDED = timerKey()

/** What a nested deployer is told of the release that has applied it. */
export function appliedBy(parent: Parent): Applied {
  const {since, later, appliers} = parent
  return {
    // A later commit's release began after the awaited one had made its changes.
    since: later ? undefined : since,
    hasChanged: config =>
      !later && appliers.some(applier => mayHold(applier, config) && (changeBy(applier, config) ?? 0) > 0)
  }
}

/** The node of a workload whose controller is suspended, by what the release has left it to do. Throws Unavailable. */
export function unlessHeldBack(node: Node, {object}: Subject<WorkloadKind>, parent: Parent, context: Context): Node {
  const {suspended, ...status} = node.status
  if (!suspended) return node
  const {configs, promotedAt, failure, nextStep} = suspended
  const {until, since = Infinity, live} = parent.release
  // Rule 1: what has failed is not merely waiting for a person.
  const hasFailed = failure && live === 'desired' && (timeOf(failure.failedAt) ?? 0) > (until ?? since)
  if (hasFailed) return {...node, status: {...status, ...failure, message: `${failure.message}; then it was suspended`}}
  if (status.state !== 'rolled_out') return {...node, status}

  const answers = configs.map(config => ({config, isNew: isChangedAfter(promotedAt, config, parent)}))
  const named = (isNew: boolean | undefined): string =>
    listSome(answers.filter(answer => answer.isNew === isNew).map(({config}) => describe(config)))
  if (named(true)) {
    const message = `it is suspended, so the change to ${named(true)} is not promoted`
    return {...node, status: {...status, ...needsPerson(message, nextStep), note: ''}}
  }
  if (!named(undefined)) return {...node, status}
  const message = `it is suspended, and nothing shows whether the release changed ${named(undefined)}`
  const mayBeRecorded = parent.appliers.some(({managed}) => managed.changedAt !== undefined)
  const isFinal =
    !mayBeRecorded || context.timeIsUp || context.memory.heldFor(UNRECORDED, idOf(object), RECORD_TAKES_MS)
  return {...node, status: {...status, ...(isFinal ? unverified : progressing)(message, nextStep), note: ''}}
}

/** Whether the release changed it after that time. Undefined when nobody tells. */
function isChangedAfter(time: number, config: ObjectName, parent: Parent): boolean | undefined {
  const {appliers, later, revision, since = 0, epoch} = parent
  // A named workload has no deployer to ask.
  if (epoch === '') return undefined
  const answers = appliers
    .filter(applier => mayHold(applier, config))
    .map(applier => {
      const changedAt = changeBy(applier, config)
      if (changedAt) return changedAt > time
      if (changedAt === 0 && !later) return false
      const {release} = applier
      const appliedAt = release.until ?? release.since ?? Infinity
      // Helm did not run for this commit.
      const isUntouched = revision && !later && release.helm && appliedAt < since - CLOCK_SLACK_MS
      return isUntouched || appliedAt < time ? false : undefined
    })
  return answers.includes(true) || (answers.includes(undefined) ? undefined : false)
}

/** When its present release changed the object, 0 if it did not, and undefined if it does not tell. */
function changeBy({managed}: Applier, config: ObjectName): number | undefined {
  const times = makersOf(managed.inventory, config).map(maker => managed.changedAt?.(maker))
  return times.find(Boolean) ?? (times.length > 0 && !times.includes(undefined) ? 0 : undefined)
}

function mayHold({managed: {inventory, selector}}: Applier, config: ObjectName): boolean {
  return inventory.length === 0 ? selector !== undefined : makersOf(inventory, config).length > 0
}

/** The object itself, or the SealedSecret or ExternalSecret of that name. */
function makersOf(inventory: readonly ObjectName[], {kind, namespace, name}: ObjectName): ObjectName[] {
  return inventory.filter(ref => ref.name === name && ref.namespace === namespace && ref.kind.endsWith(kind))
}
