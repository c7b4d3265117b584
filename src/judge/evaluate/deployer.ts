import {deploying, follows, Malformed, nameOf, understanding} from '../api/index.js'
import type {Context, DeployerJudgement, DeployerKind, Subject, Wanted} from '../api/index.js'

/** A kind's word on one deployer, with the rules that hold for every kind. Throws Unavailable. */
export function judgeDeployer(
  {kind, object}: Subject<DeployerKind>,
  wanted: Wanted,
  context: Context
): DeployerJudgement {
  if (object.malformed !== undefined) throw new Malformed(object)
  return understanding(object, () => {
    const judgement = kind.judge(object, wanted, context)
    const {state, release, runningVersion} = judgement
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
  })
}
