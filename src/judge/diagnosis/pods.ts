import {conditionOf, containersOf, isReady, type Context, type Pod} from '../api/index.js'
import {containerFindings, SETTING_UP} from './containers.js'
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
  const held = unscheduled(pod) ?? heldBack(pod)
  if (held) return [held]

  // Once a container has been tried, what held the pod up before is over; only its probes can still tell why.
  const pastSetUp = containersOf(pod).some(({state}) => !SETTING_UP.includes(state?.waiting?.reason ?? ''))
  const warnings = warningsAbout(pod, context)
  const fromEvents = warnings
    .filter(({reason}) => (pastSetUp ? reason === 'Unhealthy' : !ECHOED_WARNINGS.includes(reason)))
    .map(({reason, message}) =>
      slow(pod, reason, message, WARNING_WORDS[reason] ?? {brief: 'cannot start', nextStep: ''})
    )
  return [...containerFindings(pod, warnings, context), ...fromEvents]
}

function unscheduled(pod: Pod): Finding | undefined {
  const {status, reason = 'Unschedulable', message} = conditionOf(pod, 'PodScheduled') ?? {}
  if (status !== 'False') return undefined
  const brief = 'cannot be scheduled'
  const nextStep =
    reason === 'SchedulingGated'
      ? "Check the controller that is to lift the pod's scheduling gate."
      : "Make room, or relax the pod's requests and placement rules."
  return slow(pod, reason, message || brief, {brief, nextStep})
}

/** An unready pod of ready containers: it has a readiness gate, or its node has stopped reporting. */
function heldBack(pod: Pod): Finding | undefined {
  if (conditionOf(pod, 'ContainersReady')?.status !== 'True') return undefined
  const {reason, message} = conditionOf(pod, 'Ready') ?? {}
  if (reason === 'ReadinessGatesNotReady') {
    const brief = 'waits for a readiness gate'
    return slow(pod, reason, message || brief, {brief, nextStep: 'Check the controller that is to open the gate.'})
  }
  const node = pod.spec?.nodeName
  if (!node) return undefined
  const brief = `is not ready on node ${node}, although its containers were`
  return slow(pod, 'NodeNotReady', brief, {brief, nextStep: `Check the node with \`kubectl describe node ${node}\`.`})
}

function slow(pod: Pod, reason: string, message: string, words: Pick<Finding, 'brief' | 'nextStep'>): Finding {
  const {name} = pod.metadata
  const sameAs = `${reason} ${withoutAddresses(message.replaceAll(name, ''))}`
  return {...words, sameAs, reason, message, container: '', pod: name, severity: 'slow'}
}

function withoutAddresses(message: string): string {
  return message.replace(/\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|\[[\da-f:]+\](?::\d+)?/g, '')
}
