import {timeOf, type Context, type NewPods, type Pod} from '../api/index.js'
import {warningsAbout} from './events.js'
import type {Finding} from './finding.js'

/** Why pods are not even created: quota, admission, a missing ServiceAccount. */
export function creationFindings(
  {owner}: NewPods,
  pods: readonly Pod[],
  isRecent: (timestamp: string | undefined) => boolean,
  context: Context
): Finding[] {
  // A refusal stays on record for an hour, but is over once a pod has been let through.
  const lastCreated = pods.reduce((last, {metadata}) => Math.max(last, timeOf(metadata.creationTimestamp) ?? 0), 0)
  return warningsAbout(owner, context)
    .filter(({reason, lastTimestamp}) => reason === 'FailedCreate' && isRecent(lastTimestamp))
    .filter(({lastTimestamp}) => (timeOf(lastTimestamp) ?? Infinity) >= lastCreated)
    .map(event => {
      // Every try names another pod that never came to be.
      const message = event.message.replace(/^Error creating: /, '').replace(/^pods "[^"]*" is /, 'a pod is ')
      return {
        sameAs: `FailedCreate ${owner.metadata.name}`,
        reason: 'FailedCreate',
        brief: 'pods cannot be created',
        message,
        container: '',
        pod: '',
        severity: 'slow',
        nextStep: 'Mend what refuses the pods: a quota, an admission policy or a missing ServiceAccount.'
      }
    })
}
