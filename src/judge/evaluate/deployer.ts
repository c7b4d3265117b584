import type {KubeObject} from '../../model/kubernetes.js'
import {attempt, deploying, follows, Malformed, nameOf, refOf} from '../api/index.js'
import type {Context, DeployerJudgement, DeployerKind, Subject, Unavailable, Wanted} from '../api/index.js'
import type {Finding} from '../diagnosis/finding.js'
import {leaf, type Node} from './node.js'

/** A kind's word on one deployer, with the rules that hold for every kind. */
export function judgeDeployer(
  {kind, object}: Subject<DeployerKind>,
  wanted: Wanted,
  context: Context
): DeployerJudgement | Unavailable {
  if (object.malformed !== undefined) return new Malformed(object)
  return attempt((): DeployerJudgement => {
    const judgement = kind.judge(object, wanted, context)
    const {state, release, runningVersion} = judgement
    // These may be copied from the object as they are, and every report takes them for text.
    const texts: unknown[] = [judgement.chart ?? '', judgement.source, judgement.follows, runningVersion]
    if (texts.some(text => typeof text !== 'string')) throw new Error('a name or a version is not text')
    if (follows(judgement) && object.metadata.deletionTimestamp !== undefined) {
      return {...judgement, ...deploying('is being deleted'), attemptFailed: false}
    }
    if (state !== 'rolled_out') return judgement

    if (kind.isSuspended(object, context.view.now)) {
      context.remarks.warn(
        `${nameOf(object)} runs ${runningVersion} but is suspended, so later changes are not applied`
      )
    }
    // Workloads that may be another version's are passed over, but never under a deployer that says it is done.
    return release.live === 'desired' ? judgement : {...judgement, release: {...release, live: 'mixed'}}
  }, object)
}

export function deployerNode(object: KubeObject, deployer: DeployerJudgement, causes: Finding[]): Node {
  const {state: own, message, nextStep, runningVersion} = deployer
  const state = own === 'suspended' ? 'paused' : own === 'not_following' ? 'progressing' : own
  const note = state === 'rolled_out' && runningVersion ? `runs ${runningVersion}` : ''
  return {...leaf(refOf(object), {state, message, nextStep, note}, causes), deployer}
}
