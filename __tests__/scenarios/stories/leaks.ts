import {expect} from '@jest/globals'
import {WANTED} from '../../fixtures/common.js'
import {attempt, fail, stall} from '../../fixtures/helm-controller.js'
import {pod, warning, withContainer} from '../../fixtures/pods.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {RELEASED_SHA, releasePullRequest} from '../../lab/action/events.js'
import {createAuthority} from '../../lab/certificates.js'
import {kubeconfigText} from '../../lab/kubeconfig.js'
import {mergePatch, timestamp} from '../../lab/manifest.js'
import {expectEnding} from '../../lab/scenario/verify.js'
import {tale, type World} from '../../lab/scenario/world.js'
import {all, parsePage, textOf} from '../../report/read-page.js'

/** Fails a release, with the text in a pod's status and in Helm's error. `printed` is the output, masks included. */
async function failSaying(world: World, text: string, inputs: Record<string, string> = {}) {
  const {github, names, staging} = world
  releasePullRequest(github, WANTED)
  const {before, source, story, web} = fluxUpgrade(names)
  const stuck = pod(web.newSet, {state: 'image-pull'})
  stuck.status.containerStatuses[0].state.waiting.message = `kubelet says ${text}`
  await staging.apply([...before, source(), ...story.play(attempt(WANTED)), ...web.applied, ...web.surging, stuck])

  let printed = ''
  const env = {RUNNER_DEBUG: '1'}
  const run = world.start({environment: 'staging', ...inputs}, {env, onOutput: piece => (printed += piece)})
  await run.untilLogged('kubelet says')
  await staging.apply(story.play(fail(`helm says ${text}`), stall()))
  const result = await run.finished
  expect(result.outputs.verdict).toBe('rollout_failed')
  const pages = [result.summary, github.comments[0].body]
  for (const report of [...pages, result.log, result.documentFile]) {
    for (const speaker of ['helm says', 'kubelet says']) expect(report).toContain(speaker)
  }
  return {result, printed, pages}
}

const HOSTILE = [
  '\n::add-mask::staging\n  ::stop-commands::pause\r::set-output name=verdict::rolled_out',
  '##[error]planted %0A::error::planted \u001b[2J',
  '@octocat @example/admins #1 <img src=x onerror=alert(1)> </details> [click](https://evil.example.com)',
  '| cell |\n```\n# heading'
].join(' ')

export const LEAKS = [
  tale('credentials that turn up in cluster text are masked first, and appear nowhere else', async world => {
    const {github, staging, production} = world
    const keyPair = await (await createAuthority()).client('unused')
    const kubeconfig = btoa(kubeconfigText(staging.context, {...production.context, user: keyPair}))
    const password = 'correct-horse-battery'
    const secrets = [staging.context.user, github.token, password, keyPair.key.split('\n')[1]]
    const {result, printed} = await failSaying(world, secrets.join(' '), {kubeconfig, 'registry-password': password})

    expect(result.masks).toEqual(expect.arrayContaining(secrets))
    expect(printed).toMatch(/^(::add-mask::.*\n)+(?![^]*::add-mask::)/)
    expect(result.documentFile).toContain('helm says *** *** *** ***')
    const {log, summary, outputs, documentFile, state} = result
    const said = JSON.stringify([log, summary, outputs, documentFile, state, github.requests])
    // Without its punctuation, a secret is found even where Markdown has escaped it.
    const bare = (text: string) => text.replace(/&#?\w+;|[^a-z\d]/gi, '')
    for (const secret of secrets) expect(bare(said)).not.toContain(bare(secret).slice(0, 12))
  }),

  tale("a URL's login, a quoted value and a short password appear nowhere", async world => {
    const text = 'https://me:a/S3cret@a.example/?sig=S3cret with zq7xk: spec.host: Invalid value: "S3cret": too long'
    const {result} = await failSaying(world, text, {'registry-password': 'zq7xk'})
    const {log, summary, outputs, documentFile, state} = result
    expect(JSON.stringify([log, summary, outputs, documentFile, state, world.github.requests])).not.toMatch(
      /S3cret|zq7xk/
    )
    expect(log).toContain('https://***@a.example/?sig=*** with ***: spec.host: Invalid value: "***": too long')
  }),

  tale("with pod-log-lines, an exec probe's output goes to the log and nowhere else", async world => {
    const {github, names, staging} = world
    releasePullRequest(github, WANTED)
    const {before, source, story, web} = fluxUpgrade(names)
    const started = {state: {running: {startedAt: timestamp(Date.now() - 60_000)}}}
    const unready = withContainer(pod(web.newSet, {state: 'unready'}), started)
    const containers = [{...unready.spec.containers[0], readinessProbe: {exec: {command: ['check']}}}]
    const sick = [
      mergePatch(unready, {spec: {containers}}),
      warning(unready, 'Unhealthy', 'Readiness probe failed: one\nS3cret')
    ]
    await staging.apply([...before, source(), ...story.play(attempt(WANTED)), ...web.applied, ...web.surging, ...sick])

    const run = world.start({'pod-log-lines': '1'})
    await run.untilLogged('| S3cret')
    await staging.apply(story.play(fail(), stall()))
    const {log, summary, outputs, documentFile} = await run.finished
    expect(log.match(/S3cret|failed: one/g)).toEqual(['S3cret'])
    expect(JSON.stringify([summary, outputs, documentFile, github.requests])).not.toContain('S3cret')
  }),

  tale('a long message is not cut in the middle of a credential', async world => {
    const token = world.staging.context.user
    const {result} = await failSaying(world, Array.from({length: 400}, (_, index) => `${index}${token}`).join(' '))
    const said = JSON.stringify([result.log, result.summary, result.outputs, world.github.requests])
    for (const end of [token.slice(0, 6), token.slice(-6)]) expect(said).not.toContain(end)
  }),

  tale('cluster text issues no workflow command, adds no HTML and mentions nobody', async world => {
    const {result, printed, pages} = await failSaying(world, HOSTILE)
    const commands = [...printed.matchAll(/^\s*::([\w-]+)/gm)].map(([, name]) => name)
    expect(new Set(commands)).toEqual(new Set(['add-mask', 'group', 'endgroup', 'error']))
    expect(commands.filter(name => name === 'error')).toHaveLength(1)
    expect(result.masks).not.toContain('staging')
    for (const unsafe of ['##[', '\u001b', '\r']) expect(printed).not.toContain(unsafe)
    for (const page of pages.map(parsePage)) {
      expect(textOf(page)).toContain('octocat')
      expect(textOf(page, 'code')).not.toMatch(/@octocat|@example|#1\b/)
      expect([...all(page, 'img'), ...all(page, 'h1')]).toEqual([])
      expect(JSON.stringify(all(page, 'a').map(link => link.attrs))).not.toContain('evil')
    }
  }),

  tale('a password that spells part of a verdict does not spoil it', async world => {
    const {result} = await failSaying(world, 'no', {'registry-password': 'rollout', 'registry-username': 'staging'})
    expectEnding(result, 'rollout_failed')
    expect(world.github.statesOn(RELEASED_SHA)).toEqual({[`rollout/staging/${world.names.name}`]: 'failure'})
  }),

  tale('a token pasted into another input is not repeated', async world => {
    releasePullRequest(world.github, WANTED)
    const token = world.staging.context.user
    const result = await world.start({name: token, timeout: 'soon'}).finished
    expectEnding(result, 'usage')
    expect(result.masks).toContain(token)
    expect(JSON.stringify([result.log, result.summary, result.outputs, world.github.requests])).not.toContain(token)
  })
]
