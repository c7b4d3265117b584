import {digestOfJson} from '../../model/digest.js'
import {defineResource, type Condition, type KubeObject} from '../../model/kubernetes.js'
import {compareText} from '../../model/text.js'
import {pick} from '../../model/trim.js'

export interface ApplicationSource {
  repoURL?: string
  chart?: string
  path?: string
  targetRevision?: string
  /** Ours: a hash that stands for the whole source, Helm values included. */
  fingerprint?: string
}

/** The plural fields apply when they are not empty. */
interface Sourced {
  source?: ApplicationSource
  sources?: ApplicationSource[]
  revision?: string
  revisions?: string[]
}

export interface ApplicationDestination {
  server?: string
  name?: string
  namespace?: string
}

interface Operation {
  /** `resources` is set on a partial sync, which self-healing makes too. */
  sync?: Sourced & {dryRun?: boolean; resources?: unknown[]}
  retry?: {limit?: number}
}

export interface ManagedResource {
  group?: string
  kind?: string
  namespace?: string
  name?: string
  status?: string
  hook?: boolean
  requiresPruning?: boolean
}

interface OperationState {
  phase?: string
  message?: string
  retryCount?: number
  startedAt?: string
  finishedAt?: string
  operation?: Operation
  syncResult?: Sourced & {resources?: (ManagedResource & {message?: string; hookType?: string; hookPhase?: string})[]}
}

export interface Application extends KubeObject {
  spec: Sourced & {
    destination?: ApplicationDestination
    syncPolicy?: {automated?: {enabled?: boolean}}
    sourceHydrator?: {drySource?: ApplicationSource; syncSource?: ApplicationSource & {targetBranch?: string}}
  }
  /** A sync that is asked for or running. */
  operation?: Operation
  status?: {
    /** What was last compared, which need not be what runs. */
    sync?: Sourced & {status?: string; comparedTo?: Sourced & {destination?: ApplicationDestination}}
    health?: {status?: string}
    /** The last operation, however old. */
    operationState?: OperationState
    /** Successful full syncs, newest last. */
    history?: Sourced[]
    resources?: ManagedResource[]
    conditions?: Condition[]
    reconciledAt?: string
    sourceType?: string
    sourceTypes?: string[]
  }
}

export const applications = defineResource<Application>(
  'Application',
  'applications.argoproj.io',
  ['v1alpha1'],
  ({spec, operation, status}) => ({
    spec: {...trimSourced({source: hydratedSource(spec), ...spec}), ...pick(spec, 'destination', 'syncPolicy')},
    operation: operation && {},
    status: status && {
      ...pick(status, 'health', 'resources', 'conditions', 'reconciledAt', 'sourceType', 'sourceTypes'),
      sync: status.sync && {
        ...status.sync,
        comparedTo: status.sync.comparedTo && {...status.sync.comparedTo, ...trimSourced(status.sync.comparedTo)}
      },
      operationState: status.operationState && trimOperationState(status.operationState),
      history: status.history?.slice(-1).map(trimSourced)
    }
  })
)

export function sourcesOf({source, sources = []}: Sourced = {}): ApplicationSource[] {
  return sources.length > 0 ? sources : source?.repoURL ? [source] : []
}

/** One for each source, in their order. */
export function revisionsOf({revision, revisions = []}: Sourced = {}): string[] {
  return revisions.length > 0 ? revisions : revision ? [revision] : []
}

export function fingerprintOf(sourced: Sourced | undefined): string {
  return sourcesOf(sourced)
    .map(({fingerprint}) => fingerprint)
    .join()
}

export function sameSources(a: Sourced | undefined, b: Sourced | undefined): boolean {
  return fingerprintOf(a) === fingerprintOf(b)
}

export function sameRevisions(a: readonly string[], b: readonly string[]): boolean {
  return a.length > 0 && a.join() === b.join()
}

/** With the source hydrator, Argo CD syncs the branch that holds the rendered manifests. */
function hydratedSource({sourceHydrator}: Application['spec']): ApplicationSource | undefined {
  const {drySource, syncSource} = sourceHydrator ?? {}
  if (!syncSource) return undefined
  return {
    repoURL: syncSource.repoURL || drySource?.repoURL,
    path: syncSource.path,
    targetRevision: syncSource.targetBranch
  }
}

function trimOperationState({operation, syncResult, ...state}: OperationState): OperationState {
  const {sync, retry} = operation ?? {}
  return {
    ...state,
    operation: {retry, sync: sync && {...trimSourced(sync), ...pick(sync, 'dryRun', 'resources')}},
    syncResult: syncResult && {...trimSourced(syncResult), resources: syncResult.resources}
  }
}

function trimSourced(sourced: Sourced): Sourced {
  const trim = (source: ApplicationSource): ApplicationSource => ({
    ...pick(source, 'repoURL', 'chart', 'path', 'targetRevision'),
    fingerprint: digestOfJson([essence(source, false)])
  })
  const {source, sources} = sourced
  return {...pick(sourced, 'revision', 'revisions'), source: source && trim(source), sources: sources?.map(trim)}
}

/**
 * A value without what Argo CD drops or adds when it copies a source into the status: nulls, empty objects and, but
 * for Helm values, in which they mean something, `false`, `''` and `[]`.
 */
function essence(value: unknown, inValues: boolean): unknown {
  if (Array.isArray(value)) {
    return value.length > 0 || inValues ? value.map(item => essence(item, inValues)) : undefined
  }
  if (typeof value !== 'object' || value === null) return (inValues ? value : value || undefined) ?? undefined
  const entries = Object.entries(value)
    .map(([key, field]) => [key, essence(field, inValues || key === 'valuesObject')] as const)
    .filter(([, field]) => field !== undefined)
    .sort(([a], [b]) => compareText(a, b))
  return entries.length > 0 ? Object.fromEntries(entries) : undefined
}
