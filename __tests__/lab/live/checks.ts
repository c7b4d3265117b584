// What canaries ask: Flagger's webhooks and Prometheus, and Argo Rollouts' web metrics.
import {serve} from '../registry-server.js'

export interface Checks {
  url: string
  /** The paths of the checks that fail. All others pass. */
  failing: Set<string>
  /** Each time that one did. */
  failures: {path: string; at: number}[]
}

export async function startChecks(): Promise<Checks> {
  const failing = new Set<string>()
  const failures: Checks['failures'] = []
  const {url} = await serve(({url: path = '', method}) => {
    if (path.startsWith('/api/v1/query')) {
      return {body: {status: 'success', data: {resultType: 'vector', result: [{metric: {}, value: [0, '1']}]}}}
    }
    const ok = !failing.has(path)
    if (!ok) failures.push({path, at: Date.now()})
    // Flagger posts and reads the status; Argo Rollouts gets and reads the body.
    return {status: ok || method === 'GET' ? 200 : 500, body: {ok}}
  })
  return {url, failing, failures}
}
