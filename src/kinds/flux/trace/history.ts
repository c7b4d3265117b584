// A cluster may hold the commits of thousands of repositories, and GitHub allows a workflow 1,000 requests an hour.
import {valueKey, type Context} from '../../../judge/api/index.js'
import type {RevisionTarget} from '../../../model/goal.js'
import {contains} from '../../common/git.js'

const MOST_STRANGE_COMMITS = 20

const ASKED = valueKey<readonly string[]>()

/** For a commit that may be another repository's. Undefined once too many were asked about. Throws Unavailable. */
export function strangerContains(commit: string, revision: RevisionTarget, context: Context): boolean | undefined {
  if (commit === revision.commit) return true
  return mayAskAbout(commit, context) ? contains(commit, revision.commit, context.view) : undefined
}

/** Whether it is known to come before or after the awaited commit. Throws Unavailable. */
export function isOfOurHistory(commit: string, revision: RevisionTarget, context: Context): boolean {
  const isLater = strangerContains(commit, revision, context)
  return isLater !== undefined && (isLater || contains(revision.commit, commit, context.view))
}

function mayAskAbout(commit: string, {memory}: Context): boolean {
  const asked = memory.get(ASKED, '') ?? []
  if (asked.includes(commit)) return true
  if (asked.length === MOST_STRANGE_COMMITS) return false
  memory.set(ASKED, '', [...asked, commit])
  return true
}
