import type {KubeObject} from '../../model/kubernetes.js'
import {namespaceOf, optional, type Context} from '../context.js'
import {timeOf} from '../objects.js'
import {warningEvents, type WarningEvent} from '../workloads/warning-event.js'

/** The latest warning of each reason about the object, newest first. Empty when events cannot be had. */
export function warningsAbout(kind: string, object: KubeObject, context: Context): WarningEvent[] {
  const {name, uid} = object.metadata
  const concerns = ({involvedObject: subject}: WarningEvent): boolean =>
    subject?.name === name && subject.kind === kind && (subject.uid === undefined || subject.uid === uid)
  const events = optional(context, 'failed mounts, probes and admissions cannot be explained', () =>
    context.view.list({resource: warningEvents, namespace: namespaceOf(object)}, concerns)
  )
  const seenAt = (event: WarningEvent): number => timeOf(event.lastTimestamp) ?? 0
  const newestFirst = (events ?? []).toSorted((a, b) => seenAt(b) - seenAt(a))
  return newestFirst.filter((event, index) => newestFirst.findIndex(({reason}) => reason === event.reason) === index)
}
