import {expect} from '@jest/globals'
import {join} from 'node:path'
import {WANTED} from '../../fixtures/common.js'
import {RELEASED_SHA, releasePullRequest} from '../../lab/action/events.js'
import {expectEnding} from '../../lab/scenario/verify.js'
import {tale} from '../../lab/scenario/world.js'
import {awaitingUpgrade} from './parts.js'

export const LIVE_REPORTS = [
  tale('the comment and the deployment appear at the start, and end with the verdict', async world => {
    const {github} = world
    releasePullRequest(github, WANTED)
    const upgrade = await awaitingUpgrade(world, world.staging)
    const run = world.start({environment: 'staging-eu'})
    await run.until('it had reported', () => github.comments.length > 0 && github.deployments[0]?.statuses.length)
    const [{id, body}] = github.comments
    expect(body).toContain('Rolling out')
    await upgrade.succeed()

    expectEnding(await run.finished, 'rolled_out')
    expect(github.comments).toMatchObject([{id, body: expect.stringContaining('Rolled out')}])
    const statuses = [{state: 'in_progress'}, {state: 'success', logUrl: expect.stringContaining('/actions/runs/')}]
    expect(github.deployments).toMatchObject([{environment: 'staging-eu', sha: RELEASED_SHA, statuses}])
  }),

  tale('a GitHub that hangs does not hold up the verdict', async world => {
    const {github} = world
    releasePullRequest(github, WANTED)
    const upgrade = await awaitingUpgrade(world, world.staging)
    github.misbehave({hang: true})
    const run = world.start()
    await run.untilLogged('progressing')
    await upgrade.succeed()
    const result = await run.finished

    expectEnding(result, 'rolled_out')
    expect(github.requests.length).toBeGreaterThan(0)
    expect(github.requests.filter(({status}) => status !== undefined)).toEqual([])
    // The verdict comes first, and only then does it give up on GitHub.
    expect(result.log).toMatch(/\(rolled_out after[^]*^::warning.*GitHub/m)
  }),

  tale('an exception that nobody catches still ends in outputs and a settled check', async world => {
    releasePullRequest(world.github, WANTED)
    await awaitingUpgrade(world, world.staging)
    const bug = world.write('bug.cjs', "process.on('SIGUSR2', () => Promise.reject(new Error('a planted bug')))")
    const run = world.start({}, {env: {NODE_OPTIONS: `--require ${JSON.stringify(bug)}`}})
    await run.untilLogged('progressing')
    run.signal('SIGUSR2')
    const result = await run.finished

    expectEnding(result, 'remote_error')
    expect(result.outputs.reason).toContain('a planted bug')
    expect(Object.values(world.github.statesOn(RELEASED_SHA))).toEqual(['error'])
  }),

  tale('a file that cannot be written costs neither the outputs nor the verdict', async world => {
    releasePullRequest(world.github, WANTED)
    await (await awaitingUpgrade(world, world.staging)).succeed()
    const result = await world.start({}, {env: {RUNNER_TEMP: join(world.folder, 'missing')}}).finished
    expect(result).toMatchObject({exitCode: 0, outputs: {verdict: 'rolled_out', 'document-path': ''}})
    expect(result.log).toMatch(/^::warning::Could not write the document's file/m)
  }),

  tale('after an outage of GitHub, the post step reports the real verdict', async world => {
    const {github} = world
    releasePullRequest(github, WANTED)
    const upgrade = await awaitingUpgrade(world, world.staging)
    const run = world.start()
    await run.until('its check was pending', () => github.latestStatuses(RELEASED_SHA).length > 0)
    const recover = github.misbehave({status: 502})
    await upgrade.succeed()
    expectEnding(await run.finished, 'rolled_out')
    expect(Object.values(github.statesOn(RELEASED_SHA))).toEqual(['pending'])

    recover()
    await run.post()
    expect(Object.values(github.statesOn(RELEASED_SHA))).toEqual(['success'])
  })
]
