import {expect} from '@jest/globals'
import {cpSync, existsSync, readdirSync} from 'node:fs'
import {join} from 'node:path'
import {pathToFileURL} from 'node:url'
import {REPOSITORY_ROOT} from '../../lab/paths.js'
import {runProcess} from '../../lab/processes.js'
import {tale, type World} from '../../lab/scenario/world.js'
import {awaitingUpgrade, laptop, releaseFlags} from './parts.js'

// All that npm looks at.
const PACKAGE_FILES = ['package.json', 'package-lock.json', '.npmrc', '.gitignore', '.gitattributes', 'dist']

/** Offline and with an empty cache, so that needing any dependency fails. */
function shell(world: World, cwd = world.folder) {
  const {env} = laptop(world)
  const quiet = {npm_config_offline: 'true', npm_config_audit: 'false', npm_config_update_notifier: 'false'}
  return (program: string, ...args: string[]) => runProcess(program, args, {cwd, env: {...env, ...quiet}})
}

const SOURCES = {
  async 'npm pack'(world: World) {
    const name = await shell(world)('npm', 'pack', '--silent', REPOSITORY_ROOT)
    return join(world.folder, name.trim())
  },
  async 'a git URL'(world: World) {
    const clone = join(world.folder, 'clone')
    for (const file of PACKAGE_FILES) cpSync(join(REPOSITORY_ROOT, file), join(clone, file), {recursive: true})
    const run = shell(world, clone)
    await run('git', 'init')
    await run('git', 'add', '.')
    await run('git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Release')
    await run('git', 'tag', 'v1')
    return `git+${pathToFileURL(clone)}#v1`
  }
}

export const INSTALLS = Object.entries(SOURCES).map(([source, make]) =>
  tale(`installed from ${source}, it runs a wait`, async world => {
    const run = shell(world)
    const prefix = join(world.folder, 'prefix')
    await run('npm', 'install', '--global', '--prefix', prefix, await make(world))
    const installed = join(prefix, 'lib/node_modules/rollout-wait')
    expect(readdirSync(join(installed, 'dist'))).toEqual(['cli'])
    expect(existsSync(join(installed, 'node_modules'))).toBe(false)

    await (await awaitingUpgrade(world, world.staging)).succeed()
    const printed = await run(join(prefix, 'bin/rollout-wait'), ...releaseFlags(world))
    expect(JSON.parse(printed)).toMatchObject({verdict: 'rolled_out', deployments: [{workloads: [{ready: true}]}]})
  })
)
