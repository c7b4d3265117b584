// Each back end serves a container's log in its own way.
import {expect} from '@jest/globals'
import {fail, stall} from '../../fixtures/helm-controller.js'
import {pod} from '../../fixtures/pods.js'
import type {Played} from '../../lab/scenario/play.js'
import type {Backend, Scenario} from '../../lab/scenario/scenario.js'
import {reportsOf, verify} from '../../lab/scenario/verify.js'
import {helmWaiting} from '../cases/diagnosis.js'

export const POD_LOG = 'starting\n::error::not a command\npanic: the database is gone\n'

/** `serve` makes the cluster answer with POD_LOG for the previous run of the pod's container. */
export async function verifyPodLog(
  backend: Backend,
  serve: (crashing: ReturnType<typeof pod>) => void
): Promise<Played> {
  const script: Scenario['script'] = names => {
    const {given, web, story} = helmWaiting(names)
    const crashing = pod(web.newSet, {state: 'crash-loop'})
    serve(crashing)
    return {
      given: [...given, crashing],
      inputs: {'pod-log-lines': '2'},
      decidingStep: {once: {logged: 'the database is gone'}, changes: story.play(fail(), stall())},
      verdict: 'rollout_failed'
    }
  }
  const played = await verify({title: 'pod logs', script}, backend)
  const {log, ...published} = reportsOf(played)
  expect(log).not.toMatch(/\| starting|^\s*::error::not a command/m)
  expect(JSON.stringify([published, played.github.writes])).not.toContain('database')
  return played
}
