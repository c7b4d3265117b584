import {expect, test} from '@jest/globals'
import {WANTED} from '../fixtures/common.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {
  HEAD_SHA,
  openPullRequest,
  PULL_REQUEST,
  RELEASED_SHA,
  releasePullRequest,
  tagPush
} from '../lab/action/events.js'
import {startAction, type ActionOptions, type ActionRun} from '../lab/action/runner.js'
import {startEmbeddedCluster, type EmbeddedCluster} from '../lab/embedded/server.js'
import {startGitHub, type GitHubServer} from '../lab/github.js'
import {expectEnding, SCENARIO_TIMEOUT_MS} from '../lab/scenario/verify.js'

const CHECK = 'rollout/staging/web'

interface World {
  github: GitHubServer
  cluster: EmbeddedCluster
  /** Until then the cluster runs 1.1.0. */
  rollOut(): void
  start(inputs?: Record<string, string>, options?: Partial<ActionOptions>): ActionRun
}

function scenario(title: string, body: (world: World) => Promise<void>): void {
  const inWorld = async () => {
    const [github, cluster] = await Promise.all([startGitHub(), startEmbeddedCluster()])
    const {before, complete} = fluxUpgrade({})
    const runs: ActionRun[] = []
    const defaults = {installation: 'staging', version: WANTED, charts: 'web', kubeconfig: cluster.kubeconfig()}
    for (const object of before) cluster.api.store.put(object)
    try {
      await body({
        github,
        cluster,
        rollOut: () => complete().forEach(object => cluster.api.store.put(object)),
        start: (inputs, options) =>
          runs[runs.push(startAction({github, inputs: {...defaults, ...inputs}, ...options})) - 1]
      })
    } finally {
      for (const run of runs) run.signal('SIGKILL')
      await Promise.all([github.stop(), cluster.stop()])
    }
  }
  test.concurrent(title, inWorld, SCENARIO_TIMEOUT_MS)
}

function untilPending(run: ActionRun, github: GitHubServer): Promise<void> {
  const isPending = () => [RELEASED_SHA, HEAD_SHA].every(sha => github.statesOn(sha)[CHECK] === 'pending')
  return run.until('its check was pending and its comment posted', () => isPending() && github.comments.length > 0)
}

scenario("takes the version from a tag, and reports on the tag's pull request", async ({github, start, rollOut}) => {
  releasePullRequest(github, WANTED)
  const run = start({version: ''}, {event: tagPush(WANTED)})
  await untilPending(run, github)
  rollOut()
  const result = await run.finished

  expectEnding(result, 'rolled_out')
  expect(github.comments).toMatchObject([{pullRequest: PULL_REQUEST, body: expect.stringMatching(/rolled out/i)}])
  expect(result.outputs['comment-url']).toContain(String(github.comments[0].id))
  expect([RELEASED_SHA, HEAD_SHA].map(sha => github.statesOn(sha))).toEqual([
    {[CHECK]: 'success'},
    {[CHECK]: 'success'}
  ])
  expect(result.log).toMatch(/^::group::[^]*HelmRelease apps\/web[^]*^::endgroup::/m)

  const writes = github.writes.length
  expect((await run.post()).exitCode).toBe(0)
  expect(github.writes).toHaveLength(writes)
})

scenario("comments on the event's own pull request", async ({github, start, rollOut}) => {
  const event = openPullRequest()
  github.addPullRequest({number: PULL_REQUEST, headSha: HEAD_SHA, commits: [event.sha]})
  rollOut()
  expectEnding(await start({}, {event}).finished, 'rolled_out')
  expect(github.comments).toMatchObject([{pullRequest: PULL_REQUEST}])
  expect(github.statesOn(HEAD_SHA)).toEqual({[CHECK]: 'success'})
})

scenario('a rerun edits its own comment', async ({github, start, rollOut}) => {
  releasePullRequest(github, WANTED)
  expectEnding(await start({timeout: '3s'}).finished, 'timeout')
  const [first] = structuredClone(github.comments)
  rollOut()
  expectEnding(await start({}, {env: {GITHUB_RUN_ATTEMPT: '2'}}).finished, 'rolled_out')
  expect(github.comments).toMatchObject([{id: first.id, body: expect.not.stringMatching(/timed out/i)}])
  expect(github.comments[0].body).not.toBe(first.body)
  expect(github.statesOn(RELEASED_SHA)).toEqual({[CHECK]: 'success'})
})

scenario("staging's success leaves production's failure standing", async ({github, start, rollOut}) => {
  releasePullRequest(github, WANTED)
  expectEnding(await start({installation: 'production', timeout: '3s'}).finished, 'timeout')
  rollOut()
  expectEnding(await start().finished, 'rolled_out')
  expect(github.statesOn(RELEASED_SHA)).toEqual({'rollout/production/web': 'failure', [CHECK]: 'success'})
  expect(github.comments).toHaveLength(2)
})

for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  scenario(`${signal} ends it as cancelled, with no check left pending`, async ({github, start}) => {
    releasePullRequest(github, WANTED)
    const run = start()
    await untilPending(run, github)
    run.signal(signal)
    expectEnding(await run.finished, 'cancelled')
    expect([RELEASED_SHA, HEAD_SHA].map(sha => github.statesOn(sha)[CHECK])).toEqual(['error', 'error'])
    expect(github.comments).toMatchObject([{body: expect.stringMatching(/cancelled/i)}])
  })
}

scenario('the post step settles the checks of a step that was killed', async ({github, start}) => {
  releasePullRequest(github, WANTED)
  const run = start()
  await untilPending(run, github)
  run.signal('SIGKILL')
  expect((await run.post()).exitCode).toBe(0)
  expect([RELEASED_SHA, HEAD_SHA].map(sha => github.statesOn(sha)[CHECK])).toEqual(['error', 'error'])
})

scenario('no pull request is a notice', async ({github, start, rollOut}) => {
  github.addTag(`v${WANTED}`, RELEASED_SHA)
  rollOut()
  const result = await start().finished
  expectEnding(result, 'rolled_out')
  expect(result.log).toMatch(/^::notice.*pull request/im)
  expect(result.log).not.toContain('::warning')
  expect(result.outputs['comment-url']).toBe('')
  expect(github.statesOn(RELEASED_SHA)).toEqual({[CHECK]: 'success'})
})

scenario('a report that it may not post is a warning that names the permission', async ({github, start, rollOut}) => {
  releasePullRequest(github, WANTED)
  Object.assign(github.permissions, {'pull-requests': 'read', statuses: 'read'})
  rollOut()
  const result = await start().finished
  expectEnding(result, 'rolled_out')
  expect(result.log).toMatch(/^::warning.*pull-requests: write/m)
  expect(result.log).toMatch(/^::warning.*statuses: write/m)
})

scenario('writes nothing to GitHub with comment and check off', async ({github, start, rollOut}) => {
  releasePullRequest(github, WANTED)
  rollOut()
  expectEnding(await start({comment: 'false', check: 'no'}).finished, 'rolled_out')
  expect(github.writes).toEqual([])
})

for (const [input, value] of [
  ['timeout', '30'],
  ['version', '1.1'],
  ['strict', 'maybe'],
  ['kubeconfig', ''],
  ['kubeconfig', 'clusters: [unclosed'],
  ['context', 'elsewhere']
]) {
  scenario(`${input}: "${value}" is bad input, and no cluster is asked`, async ({github, cluster, start}) => {
    releasePullRequest(github, WANTED)
    const result = await start({[input]: value}).finished
    expectEnding(result, 'usage')
    expect(result.outputs.reason).toContain(input)
    expect(cluster.api.requests).toEqual([])
    expect(Object.values(github.statesOn(RELEASED_SHA))).not.toContain('pending')
  })
}

scenario('resumes after a dropped connection and a compaction', async ({github, cluster, start, rollOut}) => {
  releasePullRequest(github, WANTED)
  const run = start()
  await run.untilLogged('progressing')
  cluster.dropConnections()
  rollOut()
  cluster.api.store.compact()
  expectEnding(await run.finished, 'rolled_out')
})

scenario('a token that expires in mid-wait is auth_required', async ({github, cluster, start}) => {
  releasePullRequest(github, WANTED)
  const run = start()
  await run.untilLogged('progressing')
  cluster.api.access.revoke(cluster.api.token)
  cluster.api.watches.endAll()
  expectEnding(await run.finished, 'auth_required')
  expect(github.statesOn(RELEASED_SHA)).toEqual({[CHECK]: 'error'})
})
