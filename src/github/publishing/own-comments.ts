import {asRecord} from '../../model/json.js'
import type {GitHub} from '../api.js'
import {failedAs, isRefusal, unless} from '../errors.js'
import type {Data, Rest} from '../octokit.js'
import {listAll} from '../pages.js'
import {markerOf} from './identity.js'
import type {CommentPlace} from './task.js'

export type Comment = Data<Rest['issues']['getComment']>

const DEFAULT_ACCOUNT = 'github-actions[bot]'

/** The comments that start with a step's marker, oldest first. */
export interface MarkedComments {
  own: Comment[]
  /** Any of these may be ours, since GitHub did not tell whose the token is. */
  doubtful: Comment[]
}

/** A token may edit anybody's comment, so the marker alone proves nothing. */
export async function findMarkedComments(
  github: GitHub,
  {pullRequest, identity}: CommentPlace,
  signal: AbortSignal
): Promise<MarkedComments> {
  const all = await listAll(page =>
    github.rest.issues.listComments({...github.repo(signal), issue_number: pullRequest, ...page})
  )
  const marked = all.filter(({body}) => body?.startsWith(markerOf(identity)))
  if (marked.length === 0) return {own: [], doubtful: []}
  const by = (login: string): Comment[] => marked.filter(({user}) => user?.login === login)
  const login = await ownLogin(github, signal).catch((error: unknown) => {
    // An outage of GraphQL alone must not leave an earlier run's verdict on show.
    if (failedAs(error, 'unavailable') && by(DEFAULT_ACCOUNT).length === marked.length) return undefined
    throw error
  })
  return {own: by(login ?? DEFAULT_ACCOUNT), doubtful: login ? [] : marked}
}

/** REST tells only a person's token whose it is. An app's, GITHUB_TOKEN included, has to ask GraphQL. */
async function ownLogin(github: GitHub, signal: AbortSignal): Promise<string | undefined> {
  const user = await unlessWithheld(github.rest.users.getAuthenticated({request: {signal}}))
  if (user?.data.login) return user.data.login
  const answer = await unlessWithheld(
    github.graphql<{viewer?: {login?: string}} | undefined>('{viewer{login}}', {request: {signal}})
  )
  const app = answer?.viewer?.login
  return !app || app.endsWith('[bot]') ? app : `${app}[bot]`
}

function unlessWithheld<T>(answer: Promise<T>): Promise<T | undefined> {
  // GraphQL refuses with status 200 and a list of errors.
  return unless(answer, error => isRefusal(error) || Boolean(asRecord(error).errors))
}
