// Rule 3: a Kustomization that is suspended, or whose source is, needs a person if the commit has something for it.
import type {Context, Status, Wanted} from '../../../judge/api/index.js'
import type {Source} from '../sources.js'
import {below, changedIn, isRoot} from '../trace/paths.js'
import type {Trace} from '../trace/trace.js'
import {withheldEdit} from '../withheld-edit.js'
import type {Change} from './inputs.js'
import type {Kustomization} from './resource.js'

interface Situation {
  wanted: Wanted
  source: Source | undefined
  trace: Trace | undefined
  status: Status
  unread: Change | undefined
}

/** Undefined where nothing is suspended, or where what is suspended is merely left behind. Throws Unavailable. */
export function withheldChange(object: Kustomization, situation: Situation, context: Context): Status | undefined {
  const {wanted, source, trace, status, unread} = situation
  if (status.state === 'not_following') return undefined
  const edit = withheldEdit(object, {wanted, trace, sources: source ? [source] : [], changedAt: unread?.at}, context)
  if (edit) return edit
  return status.state === 'suspended' && trace && changesItsFolder(object, trace)
    ? {...status, asksForChange: true}
    : undefined
}

/** At a repository's root, a changed file says nothing. */
function changesItsFolder({spec: {path = ''}}: Kustomization, {lineage, trail: {revision, context}}: Trace): boolean {
  if (isRoot(path)) return false
  const files = changedIn(lineage, revision.commit, revision, context) ?? []
  return below(path, files).some(file => !file.endsWith('.md'))
}
