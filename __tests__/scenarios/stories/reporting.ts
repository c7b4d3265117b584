// Where the comment and the check go, and how they end.
import {expect} from '@jest/globals'
import {WANTED} from '../../fixtures/common.js'
import {
  HEAD_SHA,
  openPullRequest,
  PULL_REQUEST,
  RELEASED_SHA,
  releasePullRequest,
  tagPush
} from '../../lab/action/events.js'
import type {ActionRun} from '../../lab/action/runner.js'
import {expectEnding} from '../../lab/scenario/verify.js'
import {tale, type World} from '../../lab/scenario/world.js'
import {SHORT_TIMEOUT} from '../cases/parts.js'
import {ONE_NAME} from './one-name.js'
import {awaitingUpgrade, checkOf} from './parts.js'
import {UNVERIFIED} from './unverified.js'

function untilPending(run: ActionRun, world: World): Promise<void> {
  const {github} = world
  const isPending = () => [RELEASED_SHA, HEAD_SHA].every(sha => github.statesOn(sha)[checkOf(world)] === 'pending')
  return run.until('its check was pending and its comment posted', () => isPending() && github.comments.length > 0)
}

export const REPORTING = [
  ...ONE_NAME,
  ...UNVERIFIED,

  tale("takes the version from a tag, and reports on the tag's pull request", async world => {
    const {github} = world
    const upgrade = await awaitingUpgrade(world, world.staging)
    releasePullRequest(github, WANTED)
    const run = world.start({version: ''}, {event: tagPush(WANTED)})
    await untilPending(run, world)
    await upgrade.succeed()
    const result = await run.finished

    expectEnding(result, 'rolled_out')
    expect(github.comments).toMatchObject([{pullRequest: PULL_REQUEST, body: expect.stringMatching(/rolled out/i)}])
    expect(result.outputs['comment-url']).toContain(String(github.comments[0].id))
    expect([RELEASED_SHA, HEAD_SHA].map(sha => github.statesOn(sha))).toEqual([
      {[checkOf(world)]: 'success'},
      {[checkOf(world)]: 'success'}
    ])
    expect(result.log).toMatch(
      new RegExp(`^::group::[^]*HelmRelease ${world.names.namespace}/${world.names.name}[^]*^::endgroup::`, 'm')
    )

    const writes = github.writes.length
    expect((await run.post()).exitCode).toBe(0)
    expect(github.writes).toHaveLength(writes)
  }),

  tale("comments on the event's own pull request", async world => {
    const {github} = world
    const upgrade = await awaitingUpgrade(world, world.staging)
    const event = openPullRequest()
    github.addPullRequest({number: PULL_REQUEST, headSha: HEAD_SHA, commits: [event.sha]})
    await upgrade.succeed()
    expectEnding(await world.start({}, {event}).finished, 'rolled_out')
    expect(github.comments).toMatchObject([{pullRequest: PULL_REQUEST}])
    expect(github.statesOn(HEAD_SHA)).toEqual({[checkOf(world)]: 'success'})
  }),

  tale('a rerun edits its own comment', async world => {
    const {github} = world
    const upgrade = await awaitingUpgrade(world, world.staging)
    releasePullRequest(github, WANTED)
    expectEnding(await world.start(SHORT_TIMEOUT).finished, 'timeout')
    const [first] = structuredClone(github.comments)
    await upgrade.succeed()
    expectEnding(await world.start({}, {env: {GITHUB_RUN_ATTEMPT: '2'}}).finished, 'rolled_out')
    expect(github.comments).toMatchObject([{id: first.id, body: expect.not.stringMatching(/timed out/i)}])
    expect(github.comments[0].body).not.toBe(first.body)
    expect(github.statesOn(RELEASED_SHA)).toEqual({[checkOf(world)]: 'success'})
  }),

  tale("staging's success leaves production's failure standing", async world => {
    const {github} = world
    const upgrade = await awaitingUpgrade(world, world.staging)
    releasePullRequest(github, WANTED)
    await awaitingUpgrade(world, world.production)
    expectEnding(await world.start({installation: 'production', ...SHORT_TIMEOUT}).finished, 'timeout')
    await upgrade.succeed()
    expectEnding(await world.start().finished, 'rolled_out')
    expect(github.statesOn(RELEASED_SHA)).toEqual({
      [checkOf(world, 'production')]: 'failure',
      [checkOf(world)]: 'success'
    })
    expect(github.comments).toHaveLength(2)
  }),

  ...(['SIGINT', 'SIGTERM'] as const).map(signal =>
    tale(`${signal} ends it as cancelled, with no check left pending`, async world => {
      const {github} = world
      await awaitingUpgrade(world, world.staging)
      releasePullRequest(github, WANTED)
      const run = world.start()
      await untilPending(run, world)
      run.signal(signal)
      expectEnding(await run.finished, 'cancelled')
      expect([RELEASED_SHA, HEAD_SHA].map(sha => github.statesOn(sha)[checkOf(world)])).toEqual(['error', 'error'])
      expect(github.comments).toMatchObject([{body: expect.stringMatching(/cancelled/i)}])
    })
  ),

  tale('the post step settles the checks of a step that was killed', async world => {
    const {github} = world
    await awaitingUpgrade(world, world.staging)
    releasePullRequest(github, WANTED)
    const run = world.start()
    await untilPending(run, world)
    run.signal('SIGKILL')
    expect((await run.post()).exitCode).toBe(0)
    expect([RELEASED_SHA, HEAD_SHA].map(sha => github.statesOn(sha)[checkOf(world)])).toEqual(['error', 'error'])
  }),

  tale('no pull request is a notice', async world => {
    const {github} = world
    const upgrade = await awaitingUpgrade(world, world.staging)
    github.addTag(`v${WANTED}`, RELEASED_SHA)
    await upgrade.succeed()
    const result = await world.start().finished
    expectEnding(result, 'rolled_out')
    expect(result.log).toMatch(/^::notice.*pull request/im)
    expect(result.log).not.toContain('::warning')
    expect(result.outputs['comment-url']).toBe('')
    expect(github.statesOn(RELEASED_SHA)).toEqual({[checkOf(world)]: 'success'})
  }),

  tale('a report that it may not post is a warning that names the permission', async world => {
    const {github} = world
    const upgrade = await awaitingUpgrade(world, world.staging)
    releasePullRequest(github, WANTED)
    Object.assign(github.permissions, {'pull-requests': 'read', statuses: 'read'})
    await upgrade.succeed()
    const result = await world.start().finished
    expectEnding(result, 'rolled_out')
    expect(result.log).toMatch(/^::warning.*pull-requests: write/m)
    expect(result.log).toMatch(/^::warning.*statuses: write/m)
  }),

  tale('writes nothing to GitHub with comment and check off', async world => {
    const {github} = world
    const upgrade = await awaitingUpgrade(world, world.staging)
    releasePullRequest(github, WANTED)
    await upgrade.succeed()
    expectEnding(await world.start({comment: 'false', check: 'no'}).finished, 'rolled_out')
    expect(github.writes).toEqual([])
  })
]
