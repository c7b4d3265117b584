// Which revisions of its source a Kustomization has to have applied.
import {fetching, idOf, valueKey, type Context} from '../../../judge/api/index.js'
import type {ObjectRef} from '../../../model/kubernetes.js'
import {describe} from '../../../model/words.js'
import {desiredCommit, type Desired} from '../../common/desired.js'
import {commitIn} from '../../common/git.js'
import {requestFetch, revisionOf, sourceTrouble, unfetchedSpec, type Source} from '../sources.js'
import type {Trace} from '../trace/trace.js'
import type {Kustomization} from './resource.js'

const MADE_FROM = valueKey<string>()

/** Those that hold the awaited commit. */
export function desiredOfTrace({status}: Kustomization, trace: Trace): Desired {
  const {revision, context} = trace.trail
  const {source, via} = trace.lineage
  const byCommit = desiredCommit(revision, context.view)
  if (trace.lacking || via === 'checkout' || via === 'mirror') return {...byCommit, lacking: trace.lacking}

  // The revision of any other artifact does not name the commit, and the source tells only of its present one.
  context.memory.set(MADE_FROM, idOf(source, revisionOf(source)), trace.commit)
  const commitOf = (artifact: string | undefined): string => {
    const isLastApplied = via === 'push' && artifact === status?.lastAppliedRevision
    const origin = isLastApplied ? commitIn(status?.lastAppliedOriginRevision) : ''
    return context.memory.get(MADE_FROM, idOf(source, artifact)) ?? origin
  }
  return {
    accepts: artifact => byCommit.accepts(commitOf(artifact)),
    later: artifact => byCommit.later(commitOf(artifact))
  }
}

/** Whatever its source holds. */
export function desiredArtifact(ref: ObjectRef, source: Source | undefined, context: Context): Desired {
  const held = revisionOf(source)
  const desired: Desired = {accepts: revision => revision === held, later: () => undefined}
  if (!source) return {...desired, lacking: fetching(`${describe(ref)} does not exist`)}
  const lag = held ? unfetchedSpec(source) : `${describe(ref)} has no artifact yet`
  if (!lag) return desired
  requestFetch(source, context)
  return {...desired, lacking: fetching(sourceTrouble(source) || lag)}
}
