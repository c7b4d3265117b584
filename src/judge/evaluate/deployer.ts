import type {KubeObject} from '../../model/kubernetes.js'
import {attempt, deploying, follows, Malformed, nameOf, refOf, Unavailable} from '../api/index.js'
import type {Context, DeployerJudgement, DeployerKind, Subject, Wanted} from '../api/index.js'
import type {Finding} from '../diagnosis/finding.js'
import {ofReleasedBuild} from './agreement/build.js'
import {heedSuspension} from './deployers-no.js'
import {leaf, type Node} from './node.js'
import {awaitOutside} from './traced.js'
import {unlessUnchecked} from './unverified.js'

/** A kind's word on one deployer, with the rules that hold for every kind. */
export function judgeDeployer(
  subject: Subject<DeployerKind>,
  wanted: Wanted,
  context: Context
): DeployerJudgement | Unavailable {
  const {object} = subject
  if (object.malformed !== undefined) return new Malformed(object)
  const [judgement, unchecked] = context.remarks.collect(() =>
    attempt(() => underRules(subject, wanted, context), object)
  )
  if (judgement instanceof Unavailable || !follows(judgement)) return judgement
  return unlessUnchecked(judgement, object, unchecked, context.remarks)
}

function underRules({kind, object}: Subject<DeployerKind>, wanted: Wanted, context: Context): DeployerJudgement {
  const own = kind.judge(object, wanted, context)
  // These may be copied from the object as they are, and every report takes them for text.
  const texts: unknown[] = [own.chart ?? '', own.source, own.follows, own.runningVersion]
  if (texts.some(text => typeof text !== 'string')) throw new Error('a name or a version is not text')
  if (follows(own) && object.metadata.deletionTimestamp !== undefined) {
    return {...own, ...deploying('is being deleted'), attemptFailed: false}
  }
  const released = wanted.type === 'chart' ? ofReleasedBuild(object, own, wanted, context) : own
  const judgement = awaitOutside(object, heedSuspension(object, released, context), context)
  const {state, release, runningVersion} = judgement
  if (state !== 'rolled_out') return judgement

  if (kind.isSuspended(object, context.view.now)) {
    context.remarks.warn(`${nameOf(object)} runs ${runningVersion} but is suspended, so later changes are not applied`)
  }
  // Workloads that may be another version's are passed over, but never under a deployer that says it is done.
  return release.live === 'desired' ? judgement : {...judgement, release: {...release, live: 'mixed'}}
}

export function deployerNode(object: KubeObject, deployer: DeployerJudgement, causes: Finding[]): Node {
  const {state: own, message, nextStep, runningVersion, needsPerson} = deployer
  const state = own === 'suspended' || needsPerson ? 'paused' : own === 'not_following' ? 'progressing' : own
  const note = state === 'rolled_out' && runningVersion ? `runs ${runningVersion}` : ''
  return {...leaf(refOf(object), {state, message, nextStep, note}, causes), deployer}
}
