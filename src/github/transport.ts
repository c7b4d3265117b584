import type * as Toolkit from '@actions/github/lib/utils'

export interface Call {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE'
  /** From the API's root, with the query, already encoded. */
  path: string
  headers: Record<string, string>
  body?: object
}

export interface Reply {
  status: number
  /** Names are in lower case. */
  headers: Record<string, string | number | undefined>
  data: unknown
}

/** Resolves with an answer of any status, and rejects when there is none. */
export type Transport = (call: Call, signal: AbortSignal) => Promise<Reply>

let toolkit: Promise<typeof Toolkit> | undefined

/** Makes the client on first use. Without a token it asks anonymously. */
export function octokitTransport(apiUrl: string, token: string): Transport {
  let client: InstanceType<typeof Toolkit.GitHub> | undefined
  return async ({method, path, headers, body}, signal) => {
    const {GitHub} = await (toolkit ??= loadToolkit(apiUrl))
    client ??= new GitHub({userAgent: 'rollout-wait', ...(token && {auth: token})})
    // GitHub Enterprise Server has REST under /api/v3 and GraphQL under /api.
    const baseUrl = path === '/graphql' ? apiUrl.replace(/\/v3$/, '') : apiUrl
    try {
      return await client.request({method, baseUrl, url: path, headers, data: body, request: {signal}})
    } catch (error) {
      const {response} = error as {response?: Reply}
      if (response) return response
      throw rootCause(error)
    }
  }
}

/** "fetch failed" says nothing; the refused connection or the bad certificate lies beneath it. */
function rootCause(error: unknown): unknown {
  const {cause, errors} = error as {cause?: unknown; errors?: unknown[]}
  const inner = cause ?? errors?.[0]
  return inner ? rootCause(inner) : error
}

/**
 * As it loads, the toolkit picks a proxy for GITHUB_API_URL and reads the event file: it throws if that is malformed,
 * and writes to stdout if it is missing. So it is shown our URL and no event.
 */
async function loadToolkit(apiUrl: string): Promise<typeof Toolkit> {
  const shown = {GITHUB_API_URL: apiUrl, GITHUB_EVENT_PATH: ''}
  const before = Object.keys(shown).map(name => [name, process.env[name]] as const)
  Object.assign(process.env, shown)
  try {
    // "eager" keeps the module in the one bundle, and still runs it only now.
    return await import(/* webpackMode: "eager" */ '@actions/github/lib/utils')
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) Reflect.deleteProperty(process.env, name)
      else process.env[name] = value
    }
  }
}
