// What a Kustomization has applied, what it leaves alone, and what its health checks vouch for.
import {timeOf, type HealthCheck, type ManagedObjects} from '../../../judge/api/index.js'
import type {GroupKind, KubeObject, ObjectName} from '../../../model/kubernetes.js'
import {kubeconfigOf, readInventory} from '../common.js'
import type {Kustomization} from './resource.js'

const PREFIX = 'kustomize.toolkit.fluxcd.io'

// Flux's check goes by kstatus, which calls any kind that does not follow its conventions ready, such as a Canary.
const CHECKED_GROUPS = /^(?:apps|batch|[a-z]+\.toolkit\.fluxcd\.io)$/

/** `since` is when its source got the present artifact. */
export function managedBy(object: Kustomization, since: number | undefined): ManagedObjects {
  return {
    inventory: readInventory(object.status?.inventory),
    remote: kubeconfigOf(object),
    healthCheck: healthCheckOf(object),
    skippedBy: child => skippedBy(child, since)
  }
}

export function applierOf({metadata: {labels = {}}}: KubeObject): Pick<ObjectName, 'namespace' | 'name'> | undefined {
  const {[`${PREFIX}/namespace`]: namespace, [`${PREFIX}/name`]: name} = labels
  return namespace && name ? {namespace, name} : undefined
}

function healthCheckOf({spec: {wait, healthChecks = [], healthCheckExprs = []}}: Kustomization): HealthCheck {
  const isOfKind = ({apiVersion = '', kind}: {apiVersion?: string; kind?: string}, object: GroupKind): boolean =>
    // Flux takes a health check without an API version for one of `apps`.
    (apiVersion.split('/').at(-2) ?? (apiVersion ? '' : 'apps')) === object.group && (!kind || kind === object.kind)
  const covers: HealthCheck['covers'] = object => {
    const isJudged = CHECKED_GROUPS.test(object.group) || healthCheckExprs.some(rule => isOfKind(rule, object))
    const isNamed = healthChecks.some(
      check => isOfKind(check, object) && check.name === object.name && check.namespace === object.namespace
    )
    return isJudged && (wait === true || isNamed)
  }
  const wayOut = wait
    ? 'give the Kustomization `healthCheckExprs` for that kind'
    : 'set `wait: true` on the Kustomization'
  return {name: "the Kustomization's health check", covers, wayOut}
}

/** Flux takes each of these as a label or as an annotation, in any case. */
function skippedBy({metadata}: KubeObject, since = Infinity): string | undefined {
  const markOf = (key: string, value: string): string | undefined => {
    const values = [metadata.annotations, metadata.labels].map(marks => marks?.[`${PREFIX}/${key}`]?.toLowerCase())
    return values.includes(value.toLowerCase()) ? `${PREFIX}/${key}: ${value}` : undefined
  }
  const isNew = (timeOf(metadata.creationTimestamp) ?? 0) >= since
  return (
    markOf('reconcile', 'disabled') ?? markOf('ssa', 'Ignore') ?? (isNew ? undefined : markOf('ssa', 'IfNotPresent'))
  )
}
