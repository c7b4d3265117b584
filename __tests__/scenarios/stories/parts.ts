// What the stories have in common.
import {basename, dirname, join} from 'node:path'
import {WANTED} from '../../fixtures/common.js'
import {attempt, fail, stall} from '../../fixtures/helm-controller.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {BUNDLE} from '../../lab/action/metadata.js'
import type {Site, World} from '../../lab/scenario/world.js'

/** Leaves the site healthy at 1.1.0, with two ways for the upgrade to go. */
export async function awaitingUpgrade({names}: World, site: Site) {
  const {before, complete, source, story} = fluxUpgrade(names)
  await site.apply(before)
  return {
    succeed: () => site.apply(complete()),
    fail: (cause: string) => site.apply([source(), ...story.play(attempt(WANTED), fail(cause), stall())])
  }
}

export const checkOf = ({names}: World, installation = 'staging') => `rollout/${installation}/${names.name}`

export const CLI_BUNDLE = join(dirname(BUNDLE), 'cli', basename(BUNDLE))

/** A laptop with a kubeconfig and a token, whose GitHub is the world's. */
export function laptop(world: World) {
  const {github, folder} = world
  const KUBECONFIG = world.write('kubeconfig', world.kubeconfig)
  const {GITHUB_API_URL, GITHUB_SERVER_URL} = github.env
  const env = {PATH: process.env.PATH, HOME: folder, KUBECONFIG, GITHUB_API_URL, GITHUB_SERVER_URL}
  return {cwd: folder, env: {...env, GH_TOKEN: github.token}}
}

export const releaseFlags = ({names}: World) => ['--charts', names.name, `--version=${WANTED}`]
