import {describe} from '../../../model/words.js'
import type {Context} from '../../context.js'
import {timeOf} from '../../objects.js'
import {kubeconfigOf, readInventory, reconcileRequest, resolveReference} from '../flux/common.js'
import {findReaders, gitRefOf, supplyOfCommit} from '../flux/git-repository.js'
import {
  buckets,
  externalArtifacts,
  gitRepositories,
  isPolled,
  nameOf,
  ociRepositories,
  readLink,
  revisionOf,
  sourceTrouble,
  unfetchedSpec,
  type Link
} from '../flux/sources.js'
import {hasCommit, laterCommit, shortRevision} from '../git.js'
import {fetching, type DeployerKind, type Match, type Standing} from '../kind.js'
import {climb, whoseSpec, type Target} from './ladder.js'
import {kustomizations, type Kustomization} from './resource.js'

const SOURCES = [gitRepositories, ociRepositories, buckets, externalArtifacts]

// How the status is written: https://github.com/fluxcd/kustomize-controller/tree/v1.7.0/internal/controller
export const kustomization: DeployerKind<Kustomization> = {
  resource: kustomizations,
  shortNames: ['ks'],
  alsoReads: SOURCES,
  annotates: [kustomizations, ...SOURCES.filter(isPolled)],
  nestsInCharts: false,
  find: (namespace, context) =>
    context.goal.revision
      ? findReaders({resource: kustomizations, namespace}, ({spec}) => spec.sourceRef, context)
      : [],
  judge(match, context) {
    const {object} = match
    const ref = resolveReference(object.spec.sourceRef, object)
    const link = readLink(ref, context.view)
    const target = link ? chooseTarget(match, link, context) : fetching(`${describe(ref)} does not exist`)
    const lacking = 'state' in target
    return {
      chart: '',
      source: describe(ref),
      follows: link?.resource === gitRepositories ? gitRefOf(link.object).follows : 'its artifact',
      runningVersion: shortRevision(object.status?.lastAppliedRevision),
      ...(lacking ? target : climb(object, target, context)),
      contents: {
        inventory: readInventory(object.status?.inventory),
        appliedSince: timeOf(link?.object.status?.artifact?.lastUpdateTime),
        elsewhere: kubeconfigOf(object),
        holds: lacking ? 'previous' : whoseSpec(object, target)
      }
    }
  }
}

/** What to apply, or why the source cannot offer it. */
function chooseTarget({object, wanted}: Match<Kustomization>, link: Link, context: Context): Target | Standing {
  const {resource, object: source} = link
  const {lacking, fetched} = supplyOfCommit({resource: kustomizations, object}, link, wanted, context)
  if (lacking) return lacking
  if (fetched) {
    return {
      source,
      accepts: revision => hasCommit(revision, context),
      excuse: revision => laterCommit(revision, context)
    }
  }

  const held = revisionOf(link)
  const lag = held ? unfetchedSpec(link) : `${nameOf(link)} has no artifact yet`
  if (!lag) return {source, accepts: revision => revision === held, excuse: () => undefined}
  if (isPolled(resource)) context.remarks.requestReconcile(reconcileRequest(resource, source))
  return fetching(sourceTrouble(resource, source) || lag)
}
