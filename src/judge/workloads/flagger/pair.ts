import {digestOfJson} from '../../../model/digest.js'
import type {KubeObject, Resource} from '../../../model/kubernetes.js'
import {namespaceOf, type Context} from '../../context.js'
import {together, Unavailable, unlessForbidden} from '../../view.js'
import {daemonSet} from '../daemon-set.js'
import {deployment} from '../deployment.js'
import {progressing, rolledOut, type NewPods, type WorkloadJudgement, type WorkloadKind} from '../kind.js'
import {services, type Canary} from './resources.js'
import {firstDifference, withoutFlaggerMarks, type Template} from './template.js'

export interface Member {
  /** `Deployment shop-primary`. */
  title: string
  judge(): WorkloadJudgement
  newPods(): NewPods | undefined
}

/** The target that a release edits, and the primary that serves the traffic. */
export interface Pair {
  target: Member
  primary: Member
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
  const opaque: Member = {title: `${kind} ${name}`, judge: () => rolledOut(), newPods: () => undefined}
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
  const member = (named: string, object: T | undefined): Member => ({
    title: `${kind.resource.kind} ${named}`,
    judge() {
      if (!object) return progressing('it does not exist')
      return object.metadata.deletionTimestamp ? progressing('it is being deleted') : kind.judge(object, context)
    },
    newPods: () => object && kind.newPods?.(object, context)
  })
  return {
    target: member(name, target),
    primary: member(`${name}-primary`, primary),
    // The labels carry the chart's version, which is all that shows of a release that changes only a ConfigMap.
    fingerprint: target && digestOfJson([target.metadata.uid, target.metadata.labels, content(target)]),
    difference: target && primary && firstDifference(content(target), content(primary))
  }
}
