import {namespaceOf, progressing, rolledOut, together, Unavailable, unlessForbidden} from '../../judge/api/index.js'
import type {Context, NewPods, WorkloadKind, WorkloadStatus} from '../../judge/api/index.js'
import {digestOfJson} from '../../model/digest.js'
import type {KubeObject, Resource} from '../../model/kubernetes.js'
import {daemonSet} from '../core/daemon-set.js'
import {deployment} from '../core/deployment.js'
import {services, type Canary} from './resources.js'
import {firstDifference, withoutFlaggerMarks, type Template} from './template.js'

/** The target or the primary. */
export interface Half {
  /** `Deployment shop-primary`. */
  title: string
  judge(): WorkloadStatus
  newPods(): NewPods | undefined
}

/** The target that a release edits, and the primary that serves the traffic. */
export interface Pair {
  target: Half
  primary: Half
  /** Changes when a release changes the target, and not when Flagger scales it. Undefined when it does not exist. */
  fingerprint: string | undefined
  /** Where the primary is not a copy of the target: empty for nowhere, undefined when they cannot be compared. */
  difference: string | undefined
}

type Templated = KubeObject & {spec?: {template?: Template}}

export function pairOf(canary: Canary, context: Context): Pair {
  const {apiVersion = 'v1', kind = '', name = ''} = canary.spec?.targetRef ?? {}
  const content = ({spec}: Templated): Template => withoutFlaggerMarks(spec?.template ?? {})
  if (kind === 'Deployment') return readPair(deployment, content, canary, context)
  if (kind === 'DaemonSet') return readPair(daemonSet, content, canary, context)

  // A Knative Service has the same kind in another group, and no primary.
  if (kind === 'Service' && !apiVersion.includes('/')) {
    const service = {resource: services, judge: () => rolledOut()}
    const pair = unlessForbidden(() => readPair(service, ({spec}) => ({spec}), canary, context))
    if (!(pair instanceof Unavailable)) return pair
    context.remarks.warn(`${pair.message}, so a Canary's Service cannot be compared with its primary`)
  }
  const opaque: Half = {title: `${kind} ${name}`, judge: () => rolledOut(), newPods: () => undefined}
  return {target: opaque, primary: opaque, fingerprint: '', difference: undefined}
}

function readPair<T extends KubeObject>(
  kind: Pick<WorkloadKind<T>, 'judge' | 'newPods'> & {resource: Resource<T>},
  content: (object: T) => Template,
  canary: Canary,
  context: Context
): Pair {
  const name = canary.spec?.targetRef?.name ?? ''
  const read = (named: string) => (): T | undefined => context.view.get(kind.resource, namespaceOf(canary), named)
  const [target, primary] = together(read(name), read(`${name}-primary`))
  const half = (named: string, object: T | undefined): Half => ({
    title: `${kind.resource.kind} ${named}`,
    judge() {
      if (!object) return progressing('it does not exist')
      return object.metadata.deletionTimestamp ? progressing('it is being deleted') : kind.judge(object, context)
    },
    newPods: () => object && kind.newPods?.(object, context)
  })
  return {
    target: half(name, target),
    primary: half(`${name}-primary`, primary),
    // The labels carry the chart's version, which is all that shows of a release that changes only a ConfigMap.
    fingerprint: target && digestOfJson([target.metadata.uid, target.metadata.labels, content(target)]),
    difference: target && primary && firstDifference(content(target), content(primary))
  }
}
