import type {KubeObject, Resource} from '../../model/kubernetes.js'
import {bareVersion, sameVersion} from '../../versions/version.js'
import {namespaceOf, type Context} from '../context.js'
import {causeOf, pick, timeOf, trimMetadata} from '../objects.js'
import type {View} from '../view.js'
import {helmMarks} from './helm-marks.js'
import {DEPLOYED, deploying, fetching, type Contents, type DeployerKind, type Standing} from './kind.js'
import {pinnedElsewhere} from './selector.js'

export interface App extends KubeObject {
  spec: {
    /** The chart's name. */
    name: string
    /** The release's namespace. */
    namespace: string
    version: string
    catalog: string
    kubeConfig?: {inCluster?: boolean; secret?: {name: string; namespace?: string}; context?: {name?: string}}
  }
  /** `version` is that of the newest Helm revision, whatever became of it. */
  status?: {version?: string; release?: {status?: string; reason?: string; lastDeployed?: string}}
}

// The schema lets an App go without a spec.
const UNSET = {name: '', namespace: '', version: '', catalog: ''}

const apps: Resource<App> = {
  kind: 'App',
  group: 'application.giantswarm.io',
  plural: 'apps',
  versions: ['v1alpha1'],
  trim: ({metadata, spec, status}) => ({
    metadata: trimMetadata(metadata),
    spec: pick({...UNSET, ...spec}, 'name', 'namespace', 'version', 'catalog', 'kubeConfig'),
    status
  })
}

const PAUSE_ANNOTATIONS = [
  'app-operator.giantswarm.io/paused',
  'operatorkit.giantswarm.io/paused',
  'cluster.x-k8s.io/paused',
  'chart-operator.giantswarm.io/paused'
]
// Usual just after a release, until the catalog has the chart.
const NOT_FETCHED = ['chart-pull-failed', 'app-version-not-found', 'app-not-found', 'index-not-found', 'catalog-empty']
// Helm stored no revision for these, so `status.version` does not say whose failure it is.
const REJECTED = [
  'values-schema-violation',
  'validation-failed',
  'invalid-manifest',
  'already-exists',
  'not-installed',
  'unknown-error'
]
// These heal when the missing object appears.
const MISCONFIGURED = ['configmap-merge-failed', 'secret-merge-failed', 'resource-not-found']

// How the status is written: https://github.com/giantswarm/app-operator/tree/9c3c30d/service/controller/app/resource
export const app: DeployerKind<App> = {
  resource: apps,
  shortNames: [],
  alsoReads: [],
  annotates: [],
  nestsInCharts: true,
  find(namespace, {view, goal}) {
    if (goal.charts.length === 0) return []
    return view
      .search({resource: apps, namespace}, ({spec}) => goal.charts.includes(spec.name))
      .map(object => ({object, wanted: {type: 'chart', chart: object.spec.name}}))
  },
  chartsIn: (namespace, {view}) => view.search({resource: apps, namespace}).map(({spec}) => spec.name),
  judge({object, wanted}, context) {
    const {spec, status} = object
    const version = bareVersion(wanted.type === 'chart' ? context.goal.version : spec.version)
    const isThisVersion = sameVersion(status?.version ?? '', version)
    // After a failure that stored no revision, the version in the status still runs.
    const runs = status?.release?.status === 'deployed' || [...NOT_FETCHED, ...REJECTED].includes(releaseStatus(object))
    return {
      chart: spec.name,
      source: `catalog ${spec.catalog}`,
      follows: `version ${spec.version}`,
      runningVersion: runs ? bareVersion(status?.version ?? '') : '',
      ...climb(object, version, context),
      contents: contentsOf(object, isThisVersion)
    }
  }
}

function releaseStatus({status}: App): string {
  return status?.release?.status ?? ''
}

function climb(object: App, version: string, {view}: Context): Standing {
  const {spec, status} = object
  const state = releaseStatus(object)
  const reason = status?.release?.reason ?? ''
  const cause = causeOf({reason: state, message: reason})
  const isThisVersion = sameVersion(status?.version ?? '', version)
  const wasUnrejected = hasBeenSeenUnrejected(object, view)
  const hold = holdOn(object, view.now)

  if (!sameVersion(spec.version, version)) return pinnedElsewhere(bareVersion(spec.version), version)
  if (isThisVersion && state === 'deployed') return DEPLOYED
  if (isThisVersion && state === 'failed') {
    const message = `the release of ${version} failed${reason && `: ${reason}`}`
    return {state: 'failed', message, nextStep: 'Mend the cause and release again.'}
  }
  if (hold) return {state: 'suspended', message: `is held by ${hold}`, nextStep: `Remove the annotation \`${hold}\`.`}
  if (REJECTED.includes(state)) {
    const attemptFailed = wasUnrejected || namesVersion(reason, version)
    const whose = attemptFailed ? `${version} was rejected` : 'its status, which may predate the change, is a rejection'
    return {...deploying(`${whose}: ${cause}`, 'Correct the values or the chart.'), attemptFailed}
  }
  if (NOT_FETCHED.includes(state)) {
    return fetching(`cannot fetch the chart: ${cause}`, `Check that ${version} is in the catalog ${spec.catalog}.`)
  }
  if (MISCONFIGURED.includes(state)) {
    return deploying(`its configuration is not usable: ${cause}`, 'Create or correct what the App refers to.')
  }
  if (state && (isThisVersion || !status?.version))
    return deploying(`the release is not deployed yet: ${cause}`, 'The operators look again within five minutes.')
  return awaitOperators(object, version, cause)
}

/** The status has no generation. A rejection belongs to the present spec if we saw that spec without it. */
function hasBeenSeenUnrejected(object: App, view: View): boolean {
  const fact = `no rejection of ${object.metadata.uid ?? ''} at ${object.metadata.generation ?? 0}`
  const state = releaseStatus(object)
  // app-operator's own statuses have no version, and merely hide what chart-operator last said.
  if (!state || (object.status?.version && !REJECTED.includes(state))) view.remember(fact)
  return view.remembers(fact)
}

function awaitOperators(object: App, version: string, cause: string): Standing {
  const reported = bareVersion(object.status?.version ?? '')
  const leftOver = cause && releaseStatus(object) !== 'deployed' ? ` (${cause})` : ''
  const message = reported
    ? `the operators have not applied ${version} yet; the status is of ${reported}${leftOver}`
    : 'app-operator has not reported on it yet'
  const dependencies = object.metadata.annotations?.['app-operator.giantswarm.io/depends-on']
  return dependencies
    ? deploying(`${message}; it depends on ${dependencies}`, 'Check that those Apps are deployed.')
    : deploying(message, "If this lasts, check that an app-operator selects the App's labels and reaches its cluster.")
}

function namesVersion(text: string, version: string): boolean {
  return (text.match(/\d+\.\d+\.\d+(?:-[\w.-]*\w)?/g) ?? []).some(found => found.replace(/\.tgz$/, '') === version)
}

/** The annotation that keeps the operators from acting, if any. */
function holdOn(object: App, now: number): string | undefined {
  const annotations = object.metadata.annotations ?? {}
  const paused = PAUSE_ANNOTATIONS.find(name => annotations[name] === 'true')
  if (paused) return paused

  const appCordon = 'app-operator.giantswarm.io/cordon-until'
  const isCordoned =
    appCordon in annotations
      ? (timeOf(annotations[appCordon]) ?? Infinity) > now
      : ['cordoned', 'cordon-failed'].includes(releaseStatus(object))
  if (isCordoned) return appCordon
  // chart-operator wants a reason as well, and never looks at the date. Set on the Chart, it shows only in the status.
  const chartCordon = 'chart-operator.giantswarm.io/cordon-until'
  const cordoned = chartCordon in annotations && 'chart-operator.giantswarm.io/cordon-reason' in annotations
  return cordoned || releaseStatus(object) === 'CORDONED' ? chartCordon : undefined
}

function contentsOf(object: App, isThisVersion: boolean): Contents {
  const {spec, status} = object
  const {secret, context, inCluster = !secret?.name} = spec.kubeConfig ?? {}
  const name = inCluster ? object.metadata.name : withoutClusterName(object)
  const applied = releaseStatus(object) === 'deployed' ? 'wanted' : 'applying'
  const kubeconfig = secret?.name
    ? {namespace: secret.namespace || namespaceOf(object), name: secret.name, keys: ['value', 'kubeConfig']}
    : undefined
  return {
    marks: {
      ...helmMarks({namespace: spec.namespace, name}),
      label: {key: 'app.kubernetes.io/managed-by', value: 'Helm'}
    },
    inventory: [],
    release: {
      name,
      namespace: spec.namespace,
      version: bareVersion(spec.version),
      startedAt: isThisVersion ? timeOf(status?.release?.lastDeployed) : undefined
    },
    elsewhere: inCluster ? undefined : {secret: kubeconfig && {...kubeconfig, context: context?.name ?? ''}},
    holds: isThisVersion ? applied : 'previous'
  }
}

function withoutClusterName(object: App): string {
  // An operator that serves one cluster runs in the namespace named after it.
  const cluster = object.metadata.labels?.['giantswarm.io/cluster'] ?? namespaceOf(object)
  const {name} = object.metadata
  const rest = name.startsWith(`${cluster}-`) ? name.slice(cluster.length + 1) : name
  return rest.endsWith(`-${cluster}`) ? rest.slice(0, -cluster.length - 1) : rest
}
