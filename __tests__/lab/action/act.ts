// Runs a workflow through act, in a repository that holds what users get of the action.
import {cpSync, mkdirSync, writeFileSync} from 'node:fs'
import {networkInterfaces} from 'node:os'
import {delimiter, dirname, join} from 'node:path'
import type {GitHubServer} from '../github.js'
import {startProcess, type Running} from '../processes.js'
import {createRepository} from '../real/git-server.js'
import {NODE_24, tool} from '../tools.js'
import {ACTION, ACTION_FILE, BUNDLE} from './metadata.js'

const WORKFLOW = '.github/workflows/release.yml'

export interface ActOptions {
  workflow: string
  /** For act's home and the repository. */
  folder: string
  github: GitHubServer
  /** Becomes the secret `KUBECONFIG`. */
  kubeconfig: string
}

export async function startAct({workflow, folder, github, kubeconfig}: ActOptions): Promise<Running> {
  // act looks for a route to the outside when it starts.
  if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Run act in a loopback-only network namespace')
  const flags = [
    ...['--workflows', WORKFLOW, '--platform', 'ubuntu-latest=-self-hosted'],
    ...['--action-offline-mode', '--no-cache-server', '--container-daemon-socket', '-'],
    ...Object.entries(github.env).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
    ...['--secret', `GITHUB_TOKEN=${github.token}`, '--secret', `KUBECONFIG=${kubeconfig}`]
  ]
  // act runs the first node on PATH, whatever action.yml asks for.
  const PATH = [dirname(tool(NODE_24)), process.env.PATH].join(delimiter)
  return startProcess(tool('act'), ['push', ...flags], {
    cwd: await makeRepository(join(folder, 'repository'), workflow),
    env: {PATH, HOME: folder, ACT_DISABLE_VERSION_CHECK: '1'}
  })
}

async function makeRepository(folder: string, workflow: string): Promise<string> {
  const repository = await createRepository(folder, '')
  cpSync(ACTION_FILE, join(folder, 'action.yml'))
  cpSync(dirname(BUNDLE), join(folder, dirname(ACTION.runs.main)), {recursive: true})
  mkdirSync(join(folder, dirname(WORKFLOW)), {recursive: true})
  writeFileSync(join(folder, WORKFLOW), workflow)
  await repository.commit('Release')
  return folder
}
