import {revisionWanted} from '../../judge/api/index.js'
import type {Context, DeployerKind, Release, Status, Wanted} from '../../judge/api/index.js'
import {placesIn, syncOfCommit, syncOfSpec, type DesiredSync} from './desired.js'
import {syncOfChart} from './desired-chart.js'
import {computeStatus} from './ladder.js'
import {chartsOfApplications, matchApplications} from './match.js'
import {isFrozen} from './refresh.js'
import {applications, revisionsOf, sourcesOf, type Application} from './resource.js'
import {describeSource, selectorOf} from './sources.js'
import {comparedRevisions, inventoryOf, isRemote, latestSync} from './status.js'

// How the status is written: https://github.com/argoproj/argo-cd/tree/37ee009/controller
export const application: DeployerKind<Application> = {
  role: 'deployer',
  system: 'Argo CD',
  resource: applications,
  annotates: [applications],
  matchCharts: matchApplications,
  matchRevision: revision => object => placesIn(object, revision.repository).length > 0,
  chartsIn: chartsOfApplications,
  isSuspended: isFrozen,
  judge(object, wanted, context) {
    const desired = desiredSync(object, wanted, context)
    const source = sourcesOf(object.spec)[desired.index] ?? {}
    const status = computeStatus(object, desired, revisionWanted(wanted), context)
    return {
      source: describeSource(source),
      follows: selectorOf(source).follows,
      runningVersion: desired.running ?? desired.name(runningRevisions(object)),
      ...status,
      release: releaseOf(object, desired, status),
      managed: {inventory: inventoryOf(object), remote: isRemote(object) ? {cluster: undefined} : undefined}
    }
  }
}

function desiredSync(object: Application, wanted: Wanted, context: Context): DesiredSync {
  if (wanted.type === 'chart') return syncOfChart(object, wanted, context)
  const revision = revisionWanted(wanted)
  if (!revision || placesIn(object, revision.repository).length === 0) return syncOfSpec(object)
  // A nested one waits for the commit too, unless it leads elsewhere.
  const desired = syncOfCommit(object, revision, context)
  return wanted.type === 'spec' && desired.lacking?.state === 'not_following' ? syncOfSpec(object) : desired
}

/** A revision that renders the same manifests is never synced, and so is missing from the history. */
function runningRevisions(object: Application): string[] {
  const sync = latestSync(object)
  if (object.status?.sync?.status === 'Synced') return revisionsOf(object.status.sync)
  return sync?.outcome === 'succeeded' && sync.isFull ? sync.revisions : revisionsOf(object.status?.history?.at(-1))
}

function releaseOf(object: Application, desired: DesiredSync, {state}: Status): Release {
  const sync = latestSync(object)
  const isApplying = sync?.isCurrent === true && !desired.lacking
  const live = state === 'rolled_out' ? 'desired' : isApplying ? 'applying' : 'previous'
  const namespace = object.spec.destination?.namespace
  if (!namespace) return {live}
  // Helm stores no release, but its labels and hooks are there, and tell the new pods from the old during a sync.
  const helm = {name: object.metadata.name, namespace, version: desired.name(comparedRevisions(object))}
  return {live, since: sync?.startedAt, helm}
}
