import {expect} from '@jest/globals'
import {spawn} from 'node:child_process'
import {once} from 'node:events'
import {mkdirSync} from 'node:fs'
import {join} from 'node:path'
import {WANTED} from '../../fixtures/common.js'
import {PULL_REQUEST, RELEASED_SHA, releasePullRequest} from '../../lab/action/events.js'
import {runProcess, startProcess} from '../../lab/processes.js'
import {tale, type World} from '../../lab/scenario/world.js'
import {until} from '../../lab/until.js'
import {awaitingUpgrade, CLI_BUNDLE, laptop, releaseFlags} from './parts.js'

function startCli(world: World, args: string[]) {
  const cli = startProcess(process.execPath, [CLI_BUNDLE, ...args], laptop(world))
  world.atEnd(cli.kill)
  const untilSaid = (text: string) =>
    until(`it said ${text}`, () => {
      if (cli.output().includes(text)) return true
      if (cli.hasEnded()) throw new Error(`It ended without saying ${text}:\n${cli.output()}`)
    })
  return {...cli, untilSaid}
}

export const COMMAND_LINE = [
  tale('follows a rollout on stderr, and prints the document alone on stdout', async world => {
    const upgrade = await awaitingUpgrade(world, world.staging)
    const cli = startCli(world, releaseFlags(world))
    await cli.untilSaid('progressing')
    await upgrade.succeed()
    const {exitCode, stdout, stderr} = await cli.finished

    expect(exitCode).toBe(0)
    expect(JSON.parse(stdout)).toMatchObject({verdict: 'rolled_out', installation: 'staging', version: WANTED})
    expect(stderr).toMatch(/HelmRelease [^]*Rolled out/)
    for (const unwanted of ['::group', '\u001b']) expect(stderr).not.toContain(unwanted)
    expect(world.github.requests).toEqual([])
  }),

  tale("prints an array for a fleet, exits with the worst's code, and leaks nothing", async world => {
    const secrets = [world.production.context.user, world.github.token]
    const text = `${secrets.join(' ')} ##[error] \u009b2J`
    await (await awaitingUpgrade(world, world.staging)).succeed()
    await (await awaitingUpgrade(world, world.production)).fail(text)
    const fleet = ['--installation', 'staging', '--installation', 'production']
    const {exitCode, stdout, stderr} = await startCli(world, [...releaseFlags(world), ...fleet]).finished

    expect(exitCode).toBe(1)
    const failed = {verdict: 'rollout_failed', reason: expect.stringContaining('*** *** ##[error]')}
    expect(JSON.parse(stdout)).toMatchObject([{verdict: 'rolled_out'}, failed])
    for (const unsafe of [...secrets, '##[', '\u009b']) expect(stdout + stderr).not.toContain(unsafe)
  }),

  tale("finds a pull request's release and charts from a checkout, and writes nothing to GitHub", async world => {
    const {github, folder, names} = world
    releasePullRequest(github, WANTED)
    await (await awaitingUpgrade(world, world.staging)).succeed()
    await runProcess('git', ['init'], laptop(world))
    const origin = `git@github.example.com:${github.repository}.git`
    await runProcess('git', ['remote', 'add', 'origin', origin], laptop(world))
    mkdirSync(join(folder, 'chart'))
    world.write('chart/Chart.yaml', `name: ${names.name}`)
    const {exitCode, stdout} = await startCli(world, ['--pull-request', String(PULL_REQUEST)]).finished

    expect(JSON.parse(stdout)).toMatchObject({
      charts: [names.name],
      release: {repository: github.repository, tag: `v${WANTED}`, sha: RELEASED_SHA}
    })
    expect(exitCode).toBe(0)
    expect(github.writes).toEqual([])
  }),

  tale('Ctrl-C gives cancelled, and 130', async world => {
    await awaitingUpgrade(world, world.staging)
    const cli = startCli(world, releaseFlags(world))
    await cli.untilSaid('progressing')
    cli.signal('SIGINT')
    const {exitCode, stdout} = await cli.finished
    expect(exitCode).toBe(130)
    expect(JSON.parse(stdout)).toMatchObject({verdict: 'cancelled', deployments: [{state: 'progressing'}]})
  }),

  tale('with its pipes closed, it still exits with the verdict', async world => {
    await (await awaitingUpgrade(world, world.staging)).succeed()
    const cli = spawn(process.execPath, [CLI_BUNDLE, ...releaseFlags(world)], laptop(world))
    world.atEnd(() => cli.kill('SIGKILL'))
    cli.stdout.destroy()
    cli.stderr.destroy()
    expect(await once(cli, 'exit')).toEqual([0, null])
  }),

  tale('an unknown flag gives a usage document, and --help the flags', async world => {
    const refused = await startCli(world, [...releaseFlags(world), '--timeuot', '5m']).finished
    expect(refused).toMatchObject({exitCode: 7, stderr: expect.stringContaining('Did you mean --timeout?')})
    expect(JSON.parse(refused.stdout)).toMatchObject({verdict: 'usage', exitCode: 7})

    const help = await startCli(world, ['--help']).finished
    expect(help).toEqual({exitCode: 0, stdout: expect.stringContaining('--timeout TIME'), stderr: ''})
  })
]
