import {argoRollout} from '../../../src/kinds/argo-rollouts/rollout.js'
import {rolloutReplicaSet} from '../../fixtures/argo-rollouts.js'
import {Watch} from '../watch.js'

export function watchRollout(...forbidden: string[]) {
  return new Watch(argoRollout, forbidden)
}

/** A first look at the Rollout, beside the ReplicaSet that its status describes. */
export function judgeRollout(object, ...others) {
  return watchRollout().see(object, rolloutReplicaSet(object), ...others)
}

export function judgeTimeline(states) {
  const watch = watchRollout()
  return states.map(state => watch.see(state, ...(state.status ? [rolloutReplicaSet(state)] : [])))
}

export function stepStates({progressive}): string {
  return progressive.steps.map(({state}) => state).join(' ')
}
