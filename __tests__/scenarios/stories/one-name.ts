// Runs and jobs that report under one name, and what a result is put on.
import {expect} from '@jest/globals'
import {WANTED} from '../../fixtures/common.js'
import {HEAD_SHA, PULL_REQUEST, RELEASED_SHA, releasePullRequest} from '../../lab/action/events.js'
import {shaOf} from '../../lab/github.js'
import {kubeconfigText} from '../../lab/kubeconfig.js'
import {expectEnding} from '../../lab/scenario/verify.js'
import {tale, type Site, type World} from '../../lab/scenario/world.js'
import {awaitingUpgrade, checkOf} from './parts.js'

/** Inputs that differ in nothing but the cluster behind the context. */
const on = ({context}: Site) => ({kubeconfig: kubeconfigText({...context, name: 'staging'})})

function expectShown(world: World, state: string, title: string): void {
  const {github} = world
  for (const sha of [RELEASED_SHA, HEAD_SHA]) expect(github.statesOn(sha)).toEqual({[checkOf(world)]: state})
  expect(github.comments.map(({body}) => body)).toEqual([expect.stringContaining(title)])
}

export const ONE_NAME = [
  tale("legs that share a name leave one comment and a red that only its own leg's rerun replaces", async world => {
    const {github, staging, production} = world
    releasePullRequest(github, WANTED)
    const broken = await awaitingUpgrade(world, production)
    await broken.fail('the migration failed')
    await (await awaitingUpgrade(world, staging)).succeed()
    github.misbehave({on: /^POST/, delayMs: 300})
    const [red, green] = await Promise.all([production, staging].map(site => world.start(on(site)).finished))
    expectEnding(red, 'rollout_failed')
    expectEnding(green, 'rolled_out')
    expectShown(world, 'failure', 'Rollout failed')

    const rerun = await world.start(on(staging), {env: {GITHUB_RUN_ATTEMPT: '2'}}).finished
    expect(rerun.log).toMatch(/^::notice.*its own `name`/m)
    expectShown(world, 'failure', 'Rollout failed')

    await broken.succeed()
    expectEnding(await world.start(on(production), {env: {GITHUB_RUN_ATTEMPT: '3'}}).finished, 'rolled_out')
    expectShown(world, 'success', 'Rolled out')
  }),

  ...(['SIGINT', 'SIGKILL'] as const).map(signal =>
    tale(`an older run that gets ${signal} leaves a newer one's reports alone`, async world => {
      const {github, staging, production} = world
      releasePullRequest(github, WANTED)
      await awaitingUpgrade(world, production)
      await (await awaitingUpgrade(world, staging)).succeed()
      const older = world.start({...on(production), environment: 'staging'}, {env: {GITHUB_RUN_ID: '7000'}})
      const hasReported = () => github.comments[0] && github.statuses[1] && github.deployments[0]?.statuses[0]
      await older.until('it had reported', hasReported)
      expectEnding(await world.start({...on(staging), environment: 'staging'}).finished, 'rolled_out')
      const statuses = github.statuses.length
      older.signal(signal)
      await older.post()

      expectShown(world, 'success', 'Rolled out')
      expect(github.statuses).toHaveLength(statuses)
      expect(github.deployments.map(({statuses}) => statuses.at(-1)?.state)).toEqual(['error', 'success'])
    })
  ),

  tale('a wait for an earlier version names the one that runs, and leaves its deployment live', async world => {
    const {github} = world
    const earlier = shaOf('release of 1.1.5')
    releasePullRequest(github, WANTED)
    github.addCommit(RELEASED_SHA, [earlier])
    github.addTag('v1.1.5', earlier)
    await (await awaitingUpgrade(world, world.staging)).succeed()
    expectEnding(await world.start({environment: 'staging'}).finished, 'rolled_out')
    const result = await world.start({environment: 'staging', version: '1.1.5'}, {env: {GITHUB_RUN_ID: '7002'}})
      .finished

    expectEnding(result, 'rolled_out')
    const titles = [result.summary.split('\n')[0], result.log, github.latestStatuses(earlier)[0].description]
    for (const title of titles) expect(title).toContain(`(as part of ${WANTED}`)
    expect(github.deployments.map(({statuses}) => statuses.at(-1)?.state)).toEqual(['success', 'inactive'])
  }),

  tale("a rerun puts no status on an open pull request's new head", async world => {
    const {github} = world
    github.addTag(`v${WANTED}`, RELEASED_SHA)
    github.addPullRequest({number: PULL_REQUEST, headSha: github.addCommit(HEAD_SHA, [RELEASED_SHA])})
    await (await awaitingUpgrade(world, world.staging)).succeed()
    const result = await world.start({'pull-request': String(PULL_REQUEST)}, {env: {GITHUB_RUN_ATTEMPT: '2'}}).finished

    expectEnding(result, 'rolled_out')
    expect([github.statesOn(RELEASED_SHA), github.statesOn(HEAD_SHA)]).toEqual([{[checkOf(world)]: 'success'}, {}])
    expect(result.log).toMatch(/^::notice.*got no commit status/m)
  })
]
