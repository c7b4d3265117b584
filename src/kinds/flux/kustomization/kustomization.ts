import {fetching, timeOf, type Context, type DeployerKind} from '../../../judge/api/index.js'
import type {ObjectRef} from '../../../model/kubernetes.js'
import {describe} from '../../../model/words.js'
import type {Desired} from '../../common/desired.js'
import {shortRevision} from '../../common/git.js'
import {kubeconfigOf, readInventory, resolveReference} from '../common.js'
import {desiredOfRepository, gitRefOf, matchReaders} from '../git-repository.js'
import {
  buckets,
  externalArtifacts,
  gitRepositories,
  isPolled,
  ociRepositories,
  readSource,
  requestFetch,
  revisionOf,
  sourceTrouble,
  unfetchedSpec
} from '../sources.js'
import type {Source} from '../sources.js'
import {computeStatus, whatIsLive} from './ladder.js'
import {changedSince} from './own-changes.js'
import {kustomizations, type Kustomization} from './resource.js'

const SOURCES = [gitRepositories, ociRepositories, buckets, externalArtifacts]

// How the status is written: https://github.com/fluxcd/kustomize-controller/tree/v1.7.0/internal/controller
export const kustomization: DeployerKind<Kustomization> = {
  role: 'deployer',
  system: 'Flux',
  resource: kustomizations,
  shortNames: ['ks'],
  alsoReads: SOURCES,
  annotates: [kustomizations, ...SOURCES.filter(isPolled)],
  matchRevision: matchReaders(({spec}) => spec.sourceRef),
  isSuspended: ({spec}) => spec.suspend === true,
  judge(object, wanted, context) {
    const ref = resolveReference(object.spec.sourceRef, object)
    const source = readSource(ref, context.view)
    const desired = desiredOfRepository(object, source, wanted, context) ?? desiredArtifact(ref, source, context)
    const since = timeOf(source?.status?.artifact?.lastUpdateTime)
    return {
      source: describe(ref),
      follows: source?.kind === gitRepositories.kind ? gitRefOf(source).follows : 'its artifact',
      runningVersion: shortRevision(object.status?.lastAppliedRevision),
      ...(desired.lacking ?? computeStatus(object, desired, source?.status?.artifact, context)),
      release: {
        live: desired.lacking ? 'previous' : whatIsLive(object, desired),
        since
      },
      managed: {
        inventory: readInventory(object.status?.inventory),
        remote: kubeconfigOf(object),
        changedAt: subject => changedSince(object, since, subject, context)
      }
    }
  }
}

/** Whatever its source holds. */
function desiredArtifact(ref: ObjectRef, source: Source | undefined, context: Context): Desired {
  const held = revisionOf(source)
  const desired: Desired = {accepts: revision => revision === held, later: () => undefined}
  if (!source) return {...desired, lacking: fetching(`${describe(ref)} does not exist`)}
  const lag = held ? unfetchedSpec(source) : `${describe(ref)} has no artifact yet`
  if (!lag) return desired
  requestFetch(source, context)
  return {...desired, lacking: fetching(sourceTrouble(source) || lag)}
}
