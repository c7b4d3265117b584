import type {Condition, KubeObject, Resource} from '../../../model/kubernetes.js'
import type {ObjectRef} from '../../../model/request.js'
import {describe} from '../../../model/words.js'
import {namespaceOf, type Context, type ReconcileRequest} from '../../context.js'
import {conditionOf, generationIsObserved} from '../../objects.js'
import type {Contents, InventoryEntry, Standing} from '../kind.js'

export interface FluxStatus {
  observedGeneration?: number
  conditions?: Condition[]
}

interface FluxObject extends KubeObject {
  status?: FluxStatus
}

export interface FluxReference {
  kind: string
  name: string
  namespace?: string
}

export interface FluxInventory {
  entries?: {id: string}[]
}

export function resolveReference({kind, name, namespace}: FluxReference, from: KubeObject): ObjectRef {
  return {kind, name, namespace: namespace || namespaceOf(from)}
}

/** The condition, if it is True or False as asked and was set for the present spec. */
export function currentCondition(object: FluxObject, type: string, status: 'True' | 'False'): Condition | undefined {
  const condition = conditionOf(object, type)
  if (condition?.status !== status) return undefined
  const {observedGeneration} = condition
  const {generation = 0} = object.metadata
  const hadOneSpec = generation === 1 && object.status?.observedGeneration === undefined
  const current =
    observedGeneration === undefined ? hadOneSpec || generationIsObserved(object) : observedGeneration >= generation
  return current ? condition : undefined
}

/** An id reads `<namespace>_<name>_<group>_<kind>`, and only the name can hold further underscores. */
export function readInventory(inventory: FluxInventory | undefined): InventoryEntry[] {
  return (inventory?.entries ?? []).map(({id}) => {
    const [namespace = '', ...rest] = id.split('_')
    const [group = '', kind = ''] = rest.splice(-2)
    return {namespace, name: rest.join('_'), group, kind}
  })
}

export function reconcileRequest(resource: Resource, object: KubeObject): ReconcileRequest {
  const {name} = object.metadata
  return {resource, namespace: namespaceOf(object), name, annotation: 'reconcile.fluxcd.io/requestedAt'}
}

// A new artifact wakes what reads it unasked, and a request that arrives once that acts can abort an upgrade.
const SELF_START_MS = 1_000

/** For an object that has a new artifact and is not at work. Call it on every pass while that holds. */
export function requestOnceIdle(resource: Resource, object: KubeObject, {view, remarks}: Context): void {
  const {uid = '', resourceVersion} = object.metadata
  if (!view.heldFor(`idle ${uid}`, SELF_START_MS)) return
  remarks.requestReconcile({...reconcileRequest(resource, object), resourceVersion})
}

const COMMAND_NOUNS: Record<string, string> = {
  OCIRepository: 'source oci',
  HelmChart: 'source chart',
  HelmRepository: 'source helm',
  GitRepository: 'source git',
  Bucket: 'source bucket'
}

export function fluxCommand(verb: string, {kind, namespace, name}: ObjectRef): string {
  return `flux ${verb} ${COMMAND_NOUNS[kind] ?? kind.toLowerCase()} ${name} -n ${namespace}`
}

/** For a deployer that is suspended itself or, where one is given, whose source is. */
export function suspension(deployer: ObjectRef, source?: ObjectRef): Standing {
  const message = source ? `${describe(source)} is suspended` : 'is suspended'
  return {state: 'suspended', message, nextStep: `Resume it with \`${fluxCommand('resume', source ?? deployer)}\`.`}
}

export interface FluxKubeConfig {
  secretRef?: {name: string; key?: string}
}

/** Set when the object deploys to another cluster. With a cloud's workload identity there is no Secret to follow. */
export function kubeconfigOf(object: KubeObject & {spec: {kubeConfig?: FluxKubeConfig}}): Contents['elsewhere'] {
  const {kubeConfig} = object.spec
  if (!kubeConfig) return undefined
  const {secretRef} = kubeConfig
  const keys = secretRef?.key ? [secretRef.key] : ['value', 'value.yaml']
  return {secret: secretRef && {namespace: namespaceOf(object), name: secretRef.name, keys, context: ''}}
}
