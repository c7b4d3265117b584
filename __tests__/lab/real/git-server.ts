// Real Git repositories, served by Git's own daemon on loopback.
import {mkdirSync} from 'node:fs'
import {join} from 'node:path'
import {freePorts, runProcess, startProcess} from '../processes.js'
import {tool} from '../tools.js'
import {until} from '../until.js'

export interface GitRepository {
  url: string
  /** Its working tree, on the branch `main`. */
  folder: string
  /** Commits all that is in the working tree, and returns the commit. */
  commit(message?: string): Promise<string>
  /** Runs Git in the working tree, and returns what it printed. */
  git(...args: string[]): Promise<string>
}

export interface GitServer {
  create(path: string): Promise<GitRepository>
  stop(): Promise<void>
}

export async function startGitServer(root: string): Promise<GitServer> {
  mkdirSync(root, {recursive: true})
  const env = {PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1'}
  const [port] = await freePorts(1)
  // `git daemon` would start it as a child, which outlives a kill.
  const program = join((await runProcess(tool('git'), ['--exec-path'])).trim(), 'git-daemon')
  const flags = ['--verbose', '--export-all', '--listen=127.0.0.1', `--port=${port}`, `--base-path=${root}`]
  const daemon = startProcess(program, flags, {env})
  await until('the Git daemon to listen', () => daemon.hasEnded() || daemon.output().includes('Ready to rumble'))
  if (daemon.hasEnded()) throw new Error(`The Git daemon did not start: ${daemon.output()}`)

  return {stop: daemon.kill, create: path => createRepository(join(root, path), `git://127.0.0.1:${port}/${path}`)}
}

export async function createRepository(folder: string, url: string): Promise<GitRepository> {
  mkdirSync(folder, {recursive: true})
  const identity = ['-c', 'user.name=lab', '-c', 'user.email=lab@example.com']
  const options = {env: {PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1'}, cwd: folder}
  const git = async (...args: string[]) => (await runProcess(tool('git'), [...identity, ...args], options)).trim()
  await git('init', '--initial-branch=main')
  return {
    url,
    folder,
    git,
    async commit(message = 'Change') {
      await git('add', '--all')
      await git('commit', '--allow-empty', '--message', message)
      return git('rev-parse', 'HEAD')
    }
  }
}
