import {expect} from '@jest/globals'
import {WANTED} from '../../fixtures/common.js'
import {releasePullRequest} from '../../lab/action/events.js'
import {expectEnding} from '../../lab/scenario/verify.js'
import {tale} from '../../lab/scenario/world.js'
import {awaitingUpgrade} from './parts.js'

export const HEARTBEAT = tale('after a quiet minute the log says what is still awaited', async world => {
  releasePullRequest(world.github, WANTED)
  const upgrade = await awaitingUpgrade(world, world.staging)
  const run = world.start()
  await run.untilLogged('still waiting')
  await upgrade.succeed()
  const result = await run.finished

  expectEnding(result, 'rolled_out')
  // Each line begins with the time since the start, so none came before a minute was over.
  const heartbeats = result.log.split('\n').filter(line => line.includes('still waiting'))
  expect(heartbeats).toEqual([expect.stringMatching(new RegExp(`^\\[\\d+m.*still waiting: .*${world.names.name}`))])
})
