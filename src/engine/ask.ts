import type {GitHub} from '../github/api.js'
import {commitContains} from '../github/commits.js'
import {failedAs} from '../github/errors.js'
import {isFullSha} from '../github/refs.js'
import {VerdictError} from '../model/errors.js'
import type {Ask} from '../wait/lookups.js'

/** Answers the judges' questions about commits from GitHub. */
export function askGitHub(github: GitHub): Ask {
  return async ({ref, commit}, signal) => {
    try {
      const answer = await commitContains(github, {commit: ref, ancestor: commit}, signal)
      // A branch that lacks the commit may come to contain it.
      return {answer, mayChange: !answer && !isFullSha(ref)}
    } catch (error) {
      if (!failedAs(error, 'forbidden', 'unauthorized')) throw error
      throw new VerdictError(
        error.kind === 'forbidden' ? 'usage' : 'auth_required',
        `revision: commits cannot be compared (${error.message}). Give github-token the permission contents: read.`
      )
    }
  }
}
