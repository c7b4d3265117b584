import {argoRollout} from './argo-rollout/rollout.js'
import {daemonSet} from './daemon-set.js'
import {deployment} from './deployment.js'
import {flaggerCanary} from './flagger/canary.js'
import {job} from './job.js'
import type {WorkloadKind} from './kind.js'
import {statefulSet} from './stateful-set.js'

export const WORKLOAD_KINDS: readonly WorkloadKind[] = [
  deployment,
  statefulSet,
  daemonSet,
  job,
  argoRollout,
  flaggerCanary
]
