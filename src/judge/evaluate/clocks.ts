// Rule 7: each cluster has its own clock, and reports have ours.

import type {ClusterRef} from '../../model/kubernetes.js'
import {timeOf, type Context, type View, type WorkloadStatus} from '../api/index.js'

/** The context of the objects on a workload cluster. */
export function contextThrough(cluster: ClusterRef, context: Context): Context {
  const view = context.view.through(cluster)
  return {...context, view, memory: context.memory.at(view.now)}
}

/** Reports count down to the end of a pause on the clock that all their other times are from. */
export function onOurClock(status: WorkloadStatus, {clockAheadMs}: View): WorkloadStatus {
  const {progressive} = status
  const end = timeOf(progressive?.pause?.endsAt)
  if (!progressive?.pause || end === undefined || clockAheadMs === 0) return status
  const pause = {...progressive.pause, endsAt: new Date(end - clockAheadMs).toISOString()}
  return {...status, progressive: {...progressive, pause}}
}
