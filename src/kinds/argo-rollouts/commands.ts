import {namespaceOf} from '../../judge/api/index.js'
import type {Rollout} from './resources.js'

/** A command of the kubectl plugin, between backticks. */
export function command(verb: 'promote' | 'abort' | 'retry rollout' | 'get rollout', rollout: Rollout): string {
  return `\`kubectl argo rollouts ${verb} ${rollout.metadata.name} -n ${namespaceOf(rollout)}\``
}
