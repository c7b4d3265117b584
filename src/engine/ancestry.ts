import type {GitHub} from '../github/api.js'
import {commitContains} from '../github/commits.js'
import {failedAs} from '../github/errors.js'
import {VerdictError} from '../model/errors.js'
import type {AskAncestry} from '../wait/ancestry.js'

export function askGitHubAboutAncestry(github: GitHub, revision: string): AskAncestry {
  return async (commit, signal) => {
    try {
      return await commitContains(github, {commit, ancestor: revision}, signal)
    } catch (error) {
      if (!failedAs(error, 'forbidden', 'unauthorized')) throw error
      throw new VerdictError(
        error.kind === 'forbidden' ? 'usage' : 'auth_required',
        `revision: commits cannot be compared (${error.message}). Give github-token the permission contents: read.`
      )
    }
  }
}
