import type {Context} from '../../context.js'
import type {Contents, DeployerKind, Match, Standing} from '../kind.js'
import {aimAtCommit, aimAtSpec, placesInRepository, type Aim} from './aim.js'
import {aimAtChart} from './chart-aim.js'
import {chartsOfApplications, findApplications} from './find.js'
import {climb} from './ladder.js'
import {applications, revisionsOf, sourcesOf, type Application} from './resource.js'
import {describeSource, selectorOf} from './sources.js'
import {comparedRevisions, inventoryOf, isRemote, latestSync} from './status.js'

// How the status is written: https://github.com/argoproj/argo-cd/tree/37ee009/controller
export const application: DeployerKind<Application> = {
  resource: applications,
  shortNames: [],
  alsoReads: [],
  annotates: [applications],
  nestsInCharts: false,
  find: findApplications,
  chartsIn: chartsOfApplications,
  judge(match, context) {
    const {object, wanted} = match
    const aim = chooseAim(match, context)
    const source = sourcesOf(object.spec)[aim.index] ?? {}
    const standing = climb(object, aim, context)
    return {
      chart: wanted.type === 'chart' ? wanted.chart : '',
      source: describeSource(source),
      follows: selectorOf(source).follows,
      runningVersion: aim.running ?? aim.name(runningRevisions(object)),
      ...standing,
      contents: contentsOf(object, aim, standing)
    }
  }
}

function chooseAim({object, wanted}: Match<Application>, context: Context): Aim {
  if (wanted.type === 'chart') return aimAtChart(object, wanted.chart, context)
  if (!context.goal.revision || placesInRepository(object, context).length === 0) return aimAtSpec(object)
  // A nested one waits for the commit too, unless it leads elsewhere.
  const aim = aimAtCommit(object, context)
  return wanted.type === 'spec' && aim.lacking?.state === 'not_following' ? aimAtSpec(object) : aim
}

/** A revision that renders the same manifests is never synced, and so is missing from the history. */
function runningRevisions(object: Application): string[] {
  const sync = latestSync(object)
  if (object.status?.sync?.status === 'Synced') return revisionsOf(object.status.sync)
  return sync?.outcome === 'succeeded' && sync.isFull ? sync.revisions : revisionsOf(object.status?.history?.at(-1))
}

function contentsOf(object: Application, aim: Aim, {state}: Standing): Contents {
  const sync = latestSync(object)
  const isApplying = sync?.isCurrent === true && !aim.lacking
  const namespace = object.spec.destination?.namespace
  const version = aim.name(comparedRevisions(object))
  return {
    inventory: inventoryOf(object),
    // Helm stores no release, but its labels and hooks are there, and tell the new pods from the old during a sync.
    release: namespace ? {name: object.metadata.name, namespace, version, startedAt: sync?.startedAt} : undefined,
    elsewhere: isRemote(object) ? {secret: undefined} : undefined,
    holds: state === 'rolled_out' ? 'wanted' : isApplying ? 'applying' : 'previous'
  }
}
