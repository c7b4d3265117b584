import {causeOf, DEPLOYED, deploying, fetching, flagKey, namespaceOf, specIdOf, timeOf} from '../../judge/api/index.js'
import type {Context, DeployerJudgement, DeployerKind, Memory, Status} from '../../judge/api/index.js'
import {defineResource, type KubeObject} from '../../model/kubernetes.js'
import {pick} from '../../model/trim.js'
import {bareVersion, sameVersion} from '../../versions/version.js'
import {helmSelector} from '../common/helm.js'
import {pinnedElsewhere} from '../common/version-selector.js'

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

const apps = defineResource<App>('App', 'apps.application.giantswarm.io', ['v1alpha1'], ({spec, status}) => ({
  spec: pick({...UNSET, ...spec}, 'name', 'namespace', 'version', 'catalog', 'kubeConfig'),
  status
}))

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

const UNREJECTED = flagKey()

// How the status is written: https://github.com/giantswarm/app-operator/tree/9c3c30d/service/controller/app/resource
export const app: DeployerKind<App> = {
  role: 'deployer',
  system: 'Giant Swarm',
  resource: apps,
  nestsInCharts: true,
  matchCharts: charts => object => charts.filter(({name}) => name === object.spec.name),
  chartsIn: (namespace, {view}) => view.search({resource: apps, namespace}).map(({spec}) => spec.name),
  isSuspended: (object, now) => holdOn(object, now) !== undefined,
  judge(object, wanted, context) {
    const {spec, status} = object
    const version = bareVersion(wanted.type === 'chart' ? wanted.version : spec.version)
    const isThisVersion = sameVersion(status?.version ?? '', version)
    // After a failure that stored no revision, the version in the status still runs.
    const runs = status?.release?.status === 'deployed' || [...NOT_FETCHED, ...REJECTED].includes(releaseStatus(object))
    return {
      chart: spec.name,
      source: `catalog ${spec.catalog}`,
      follows: `version ${spec.version}`,
      runningVersion: runs ? bareVersion(status?.version ?? '') : '',
      ...computeStatus(object, version, context),
      ...appliedBy(object, isThisVersion)
    }
  }
}

function releaseStatus({status}: App): string {
  return status?.release?.status ?? ''
}

function computeStatus(object: App, version: string, {view, memory}: Context): Status {
  const {spec, status} = object
  const state = releaseStatus(object)
  const reason = status?.release?.reason ?? ''
  const cause = causeOf({reason: state, message: reason})
  const isThisVersion = sameVersion(status?.version ?? '', version)
  const wasUnrejected = hasBeenSeenUnrejected(object, memory)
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
function hasBeenSeenUnrejected(object: App, memory: Memory): boolean {
  const state = releaseStatus(object)
  // app-operator's own statuses have no version, and merely hide what chart-operator last said.
  const isUnrejected = !state || (Boolean(object.status?.version) && !REJECTED.includes(state))
  return memory.seen(UNREJECTED, specIdOf(object), isUnrejected)
}

function awaitOperators(object: App, version: string, cause: string): Status {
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

function appliedBy(object: App, isThisVersion: boolean): Pick<DeployerJudgement, 'release' | 'managed'> {
  const {spec, status} = object
  const {secret, context, inCluster = !secret?.name} = spec.kubeConfig ?? {}
  const name = inCluster ? object.metadata.name : withoutClusterName(object)
  const helm = {name, namespace: spec.namespace, version: bareVersion(spec.version)}
  const live = releaseStatus(object) === 'deployed' ? 'desired' : 'applying'
  const kubeconfig = secret?.name ? {namespace: secret.namespace || namespaceOf(object), name: secret.name} : undefined
  const cluster = kubeconfig && {secret: kubeconfig, keys: ['value', 'kubeConfig'], context: context?.name ?? ''}
  return {
    release: isThisVersion ? {helm, live, since: timeOf(status?.release?.lastDeployed)} : {helm, live: 'previous'},
    managed: {
      inventory: [],
      selector: {...helmSelector(helm), label: {key: 'app.kubernetes.io/managed-by', value: 'Helm'}},
      lastResort: helmSelector(helm),
      remote: inCluster ? undefined : {cluster}
    }
  }
}

function withoutClusterName(object: App): string {
  // An operator that serves one cluster runs in the namespace named after it.
  const cluster = object.metadata.labels?.['giantswarm.io/cluster'] ?? namespaceOf(object)
  const {name} = object.metadata
  const rest = name.startsWith(`${cluster}-`) ? name.slice(cluster.length + 1) : name
  return rest.endsWith(`-${cluster}`) ? rest.slice(0, -cluster.length - 1) : rest
}
