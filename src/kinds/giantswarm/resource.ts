import {defineResource, type KubeObject, type ObjectName} from '../../model/kubernetes.js'
import {pick} from '../../model/trim.js'
import {writesOf, type Writes} from './writes.js'

interface Reference {
  name?: string
  namespace?: string
}

type Config = Partial<Record<'configMap' | 'secret', Reference>>

export interface App extends KubeObject {
  spec: {
    /** The chart's name. */
    name: string
    /** The release's namespace. */
    namespace: string
    version: string
    catalog: string
    catalogNamespace?: string
    kubeConfig?: {inCluster?: boolean; secret?: {name: string; namespace?: string}; context?: {name?: string}}
    config?: Config
    userConfig?: Config
    extraConfigs?: (Reference & {kind?: string})[]
  }
  /** `version` is that of the newest Helm revision, whatever became of it. */
  status?: {version?: string; release?: {status?: string; reason?: string; lastDeployed?: string}}
  /** Ours: what is kept of its managed fields. */
  writes?: Writes
}

// The schema lets an App go without a spec.
const UNSET = {name: '', namespace: '', version: '', catalog: ''}

export const apps = defineResource<App>(
  'App',
  'apps.application.giantswarm.io',
  ['v1alpha1'],
  ({metadata, spec, status}) => ({
    // Only what can make Helm run, so that any difference in it is a change to wait for.
    spec: {
      ...pick({...UNSET, ...spec}, 'name', 'namespace', 'version', 'catalog', 'kubeConfig'),
      ...pick(spec, 'catalogNamespace', 'config', 'userConfig', 'extraConfigs')
    },
    status,
    writes: writesOf(metadata)
  })
)

export function releaseStatus({status}: App): string {
  return status?.release?.status ?? ''
}

/** The ConfigMaps and Secrets that its values come from. */
export function configsOf({metadata, spec}: App): ObjectName[] {
  const {config, userConfig, extraConfigs = []} = spec
  const references = [
    ...[config, userConfig].flatMap(each => [
      {...each?.configMap, kind: 'configMap'},
      {...each?.secret, kind: 'secret'}
    ]),
    ...extraConfigs
  ]
  return references.flatMap(({kind, namespace, name}) =>
    name
      ? [{kind: kind === 'secret' ? 'Secret' : 'ConfigMap', namespace: namespace || (metadata.namespace ?? ''), name}]
      : []
  )
}
