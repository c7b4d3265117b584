// Rule 3: a Kustomization that is suspended, or whose source is, needs a person if the commit has something for it.
import {flagKey, idOf, type Context, type Status} from '../../../judge/api/index.js'
import {suspension} from '../common.js'
import type {Source} from '../sources.js'
import {hasSuspendedEdit} from '../suspended-edit.js'
import {below, changedIn, isRoot} from '../trace/paths.js'
import type {Trace} from '../trace/trace.js'
import type {Change} from './inputs.js'
import type {Kustomization} from './resource.js'

const EDITED = flagKey()

interface Situation {
  source: Source | undefined
  trace: Trace | undefined
  status: Status
  unread: Change | undefined
}

/** Undefined where nothing is suspended, or where what is suspended is merely left behind. Throws Unavailable. */
export function withheldChange(object: Kustomization, situation: Situation, context: Context): Status | undefined {
  const {source, trace, status, unread} = situation
  if (status.state === 'not_following') return undefined
  const since = editsCountFrom(trace, context)
  const isNew = (edited: Kustomization | Source, isChanged = false): boolean => {
    const isEdited = isChanged || hasSuspendedEdit(edited, since)
    // While the commit is on its way, an earlier one's edit may still be taken for ours.
    return context.memory.seen(EDITED, idOf(edited), isEdited && !trace?.lacking) || isEdited
  }

  if (object.spec.suspend && isNew(object, unread !== undefined && unread.at >= since)) {
    return {...suspension(object), asksForChange: true}
  }
  if (source?.spec.suspend && isNew(source)) return {...suspension(object, source), asksForChange: true}
  return status.state === 'suspended' && trace && changesItsFolder(object, trace)
    ? {...status, asksForChange: true}
    : undefined
}

/** Where no source tells when the commit came, an edit that is younger than one wait is taken for the commit's. */
function editsCountFrom(trace: Trace | undefined, {view, policy}: Context): number {
  return trace && !trace.lacking && !trace.later ? trace.fetchedAt : view.now - policy.timeoutMs
}

/** At a repository's root, a changed file says nothing. */
function changesItsFolder({spec: {path = ''}}: Kustomization, {lineage, trail: {revision, context}}: Trace): boolean {
  if (isRoot(path)) return false
  const files = changedIn(lineage, revision.commit, revision, context) ?? []
  return below(path, files).some(file => !file.endsWith('.md'))
}
