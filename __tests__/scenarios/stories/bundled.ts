// What the bundle has of a package differs from what the source's own tests load.
import {expect} from '@jest/globals'
import {cpSync} from 'node:fs'
import {basename, dirname, join} from 'node:path'
import {WANTED} from '../../fixtures/common.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {RELEASED_SHA, releasePullRequest} from '../../lab/action/events.js'
import {selfSigned} from '../../lab/certificates.js'
import {startForwardProxy} from '../../lab/forward-proxy.js'
import {startGitHub} from '../../lab/github.js'
import {startProcess} from '../../lab/processes.js'
import {expectEnding} from '../../lab/scenario/verify.js'
import {tale, type World} from '../../lab/scenario/world.js'
import {NO_FOLLOW} from '../cases/parts.js'
import {awaitingUpgrade, checkOf, CLI_BUNDLE, laptop, releaseFlags} from './parts.js'

const FILTERED = `its filter -rc excludes ${WANTED}`

/** To find that the release does not follow takes both socks and re2js. */
async function filteredBehindSocks(world: World) {
  await world.staging.apply(fluxUpgrade(world.names, {ref: {semver: '>=1.0.0', semverFilter: '-rc'}}).before)
  const proxy = await startForwardProxy({scheme: 'socks5'})
  world.atEnd(proxy.stop)
  world.staging.context.cluster = {'proxy-url': proxy.url}
  return proxy
}

export const BUNDLED = [
  tale('the action finds what it loads on demand', async world => {
    const proxy = await filteredBehindSocks(world)
    releasePullRequest(world.github, WANTED)
    expect((await world.start(NO_FOLLOW).finished).outputs.document).toContain(FILTERED)
    expect(proxy.tunnels).not.toEqual([])
  }),

  tale(
    "the command line's folder is whole by itself, and a missing event file does not spoil its JSON",
    async world => {
      const proxy = await filteredBehindSocks(world)
      const installed = join(world.folder, 'installed')
      cpSync(dirname(CLI_BUNDLE), installed, {recursive: true})
      const {cwd, env} = laptop(world)
      const args = [join(installed, basename(CLI_BUNDLE)), ...releaseFlags(world), '--follow-timeout=0']
      const cli = startProcess(process.execPath, args, {cwd, env: {...env, GITHUB_EVENT_PATH: join(cwd, 'missing')}})
      world.atEnd(cli.kill)
      expect(JSON.parse((await cli.finished).stdout).deployments[0].message).toContain(FILTERED)
      expect(proxy.tunnels).not.toEqual([])
    }
  ),

  tale('reports to a GitHub with a private authority through a proxy, beside a malformed event file', async world => {
    // Loopback is never proxied. The proxy takes any name there, and this one can never resolve without it.
    const host = 'github.invalid'
    const tls = await selfSigned([host])
    const [github, proxy] = await Promise.all([startGitHub({tls}), startForwardProxy()])
    world.atEnd(() => Promise.all([github.stop(), proxy.stop()]))
    releasePullRequest(github, WANTED)
    await (await awaitingUpgrade(world, world.staging)).succeed()
    const env = {
      GITHUB_API_URL: github.url.replace('127.0.0.1', host),
      GITHUB_EVENT_PATH: world.write('event.json', '{"cut'),
      HTTPS_PROXY: proxy.url,
      NODE_EXTRA_CA_CERTS: world.write('ca.pem', tls.ca)
    }
    const run = world.start({}, {github, env})
    expectEnding(await run.finished, 'rolled_out')
    expect(github.statesOn(RELEASED_SHA)).toEqual({[checkOf(world)]: 'success'})
    expect((await run.post()).exitCode).toBe(0)
  })
]
