import type {GitHub} from '../api.js'
import {failedAs} from '../errors.js'
import {markerOf} from './identity.js'

export interface Comment {
  id: number
  body?: string | null
  html_url: string
  user: {login: string} | null
}

/** Oldest first. A token may edit anybody's comment, so the marker alone proves nothing. */
export async function findOwnComments(
  github: GitHub,
  {pullRequest, identity}: {pullRequest: number; identity: string},
  signal: AbortSignal
): Promise<Comment[]> {
  const all = await github.list<Comment>(`issues/${pullRequest}/comments`, signal)
  const marked = all.filter(({body}) => body?.startsWith(markerOf(identity)))
  if (marked.length === 0) return []
  const login = await ownLogin(github, signal)
  return marked.filter(({user}) => user?.login === login)
}

/** REST tells only a person's token whose it is. An app's, GITHUB_TOKEN included, has to ask GraphQL. */
async function ownLogin(github: GitHub, signal: AbortSignal): Promise<string> {
  const user = await unlessWithheld(github.get<{login: string}>('/user', signal))
  if (user) return user.login
  const answer = await unlessWithheld(
    github.send<{data?: {viewer?: {login?: string}}}>('POST', '/graphql', {query: '{viewer{login}}'}, signal)
  )
  const app = answer?.data?.viewer?.login ?? 'github-actions'
  return app.endsWith('[bot]') ? app : `${app}[bot]`
}

async function unlessWithheld<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer
  } catch (error) {
    if (failedAs(error, 'forbidden', 'not_found', 'rejected')) return undefined
    throw error
  }
}
