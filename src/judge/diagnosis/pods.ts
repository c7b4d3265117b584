import type {Context} from '../context.js'
import {conditionOf} from '../objects.js'
import type {NewPods} from '../workloads/kind.js'
import {containersOf, isReady, type Pod} from '../workloads/pod.js'
import {containerFindings} from './containers.js'
import {warningsAbout} from './events.js'
import type {Finding} from './finding.js'

// Each of these only repeats what a container's or the pod's own status says.
const ECHOED_WARNINGS = ['BackOff', 'Failed', 'FailedScheduling', 'InspectFailed', 'ErrImageNeverPull']

const WARNING_WORDS: Record<string, {brief: string; nextStep: string}> = {
  Unhealthy: {
    brief: 'fails a probe',
    nextStep: "Check the probe's path, port and timing against what the container does."
  },
  FailedMount: {
    brief: 'cannot mount a volume',
    nextStep: 'Create what the volume refers to, or correct the reference.'
  },
  FailedAttachVolume: {brief: 'cannot attach a volume', nextStep: 'Check whether another node still holds the volume.'}
}

/** Why a pod is not ready, as far as its status and its events tell. */
export function podFindings(pod: Pod, context: Context): Finding[] {
  if (isReady(pod) || pod.status?.phase === 'Succeeded') return []
  const scheduled = conditionOf(pod, 'PodScheduled')
  if (scheduled?.status === 'False') {
    const nextStep = "Make room, or relax the pod's requests and placement rules."
    return [
      slow(pod, scheduled.reason ?? 'Unschedulable', scheduled.message ?? '', {brief: 'cannot be scheduled', nextStep})
    ]
  }

  const fromContainers = containerFindings(pod, context)
  // Once a container has been tried, what held the pod up before is over; only its probes can still tell why.
  const pastSetUp = containersOf(pod).some(
    ({state}) => !['ContainerCreating', 'PodInitializing'].includes(state?.waiting?.reason ?? '')
  )
  const fromEvents = warningsAbout('Pod', pod, context)
    .filter(({reason = ''}) => (pastSetUp ? reason === 'Unhealthy' : !ECHOED_WARNINGS.includes(reason)))
    .map(({reason = '', message = ''}) =>
      slow(pod, reason, message, WARNING_WORDS[reason] ?? {brief: 'cannot start', nextStep: ''})
    )
  const findings = [...fromContainers, ...fromEvents]
  return findings.length > 0 ? findings : lostNode(pod)
}

/** When a node stops reporting, its pods are marked unready and their containers stay as they were. */
function lostNode(pod: Pod): Finding[] {
  const node = pod.spec?.nodeName
  const containersReady = conditionOf(pod, 'ContainersReady')?.status === 'True'
  if (!node || !containersReady || conditionOf(pod, 'Ready')?.reason === 'ReadinessGatesNotReady') return []
  const brief = `is not ready on node ${node}, although its containers were`
  return [slow(pod, 'NodeNotReady', brief, {brief, nextStep: `Check the node with \`kubectl describe node ${node}\`.`})]
}

function slow(pod: Pod, reason: string, message: string, words: Pick<Finding, 'brief' | 'nextStep'>): Finding {
  const {name} = pod.metadata
  const sameAs = `${reason} ${withoutAddresses(message.replaceAll(name, ''))}`
  return {...words, sameAs, reason, message, container: '', pod: name, severity: 'slow'}
}

function withoutAddresses(message: string): string {
  return message.replace(/\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|\[[\da-f:]+\](?::\d+)?/g, '')
}

/** Why pods are not even created: quota, admission, a missing ServiceAccount. */
export function creationFindings({owner}: NewPods, context: Context): Finding[] {
  return warningsAbout(owner.kind, owner.object, context)
    .filter(({reason}) => reason === 'FailedCreate')
    .map(({message = ''}) => ({
      sameAs: 'FailedCreate',
      reason: 'FailedCreate',
      brief: 'pods cannot be created',
      // Every try names another pod that never came to be.
      message: message.replace(/^Error creating: pods "[^"]*" is /, 'a pod is '),
      container: '',
      pod: '',
      severity: 'slow',
      nextStep: 'Mend what refuses the pods: a quota, an admission policy or a missing ServiceAccount.'
    }))
}
