// Rule 1: a kind is absent only on the word of a server that is ready. One that is starting lists no CRDs yet.

import {readUpTo} from '../../net/body.js'
import type {Requester} from './requester.js'

/** `failing` is an error that names no check, as from a proxy. `untold` is a refusal, or no answer. */
export type Readiness = 'ready' | 'starting' | 'failing' | 'untold'

const LONGEST_REPORT_BYTES = 16 * 1024
const FAILED_CHECK = /^\[-\](\S+)/gm
// Others, such as those of etcd and of a shutdown, say nothing against discovery.
const STARTUP_CHECK = /^(?:poststarthook\/|informer-sync|autoregister-completion)/

/** It never rejects. */
export async function askReadiness(requester: Requester, signal: AbortSignal): Promise<Readiness> {
  const call = {path: '/readyz', headers: {accept: '*/*'}, verb: 'get', resource: '/readyz', scope: '', anyStatus: true}
  const readiness = await requester
    .call(call, signal, async ({status, body}) =>
      readinessOf(status, (await readUpTo(body, LONGEST_REPORT_BYTES)).toString())
    )
    .catch((): Readiness => 'untold')
  requester.noteStarting(readiness === 'starting')
  return readiness
}

function readinessOf(status: number, report: string): Readiness {
  if (status === 200) return report.trim() === 'ok' ? 'ready' : 'untold'
  if (status < 500) return 'untold'
  const failed = [...report.matchAll(FAILED_CHECK)].map(([, check = '']) => check)
  if (failed.length === 0) return 'failing'
  return failed.some(check => STARTUP_CHECK.test(check)) ? 'starting' : 'ready'
}
