// Finds real programs: on PATH, else in an ignored cache that is filled from conda-forge on first need.
import {spawnSync} from 'node:child_process'
import {accessSync, constants, existsSync, mkdirSync, rmSync, statSync, writeFileSync} from 'node:fs'
import {delimiter, join, resolve} from 'node:path'
import {REPOSITORY_ROOT} from './paths.js'

const CACHE = join(REPOSITORY_ROOT, '.cache', 'tools')
const LOCK = `${CACHE}.lock`
const INSTALLERS = ['micromamba', 'mamba', 'conda']
// Long enough for a slow download; a lock older than this was left by a killed process.
const INSTALL_TIMEOUT_MS = 15 * 60_000
const LOCK_POLL_MS = 200

/** The name to ask for when nothing but Node 24, which the Actions runner uses, will do. */
export const NODE_24 = 'node24'

const PACKAGES: Record<string, string> = {
  act: 'act',
  actionlint: 'actionlint',
  argocd: 'argocd-cli',
  etcd: 'etcd',
  flux: 'flux',
  helm: 'kubernetes-helm',
  'kube-apiserver': 'kubernetes-server',
  'kube-controller-manager': 'kubernetes-server',
  'kube-scheduler': 'kubernetes-server',
  kubelet: 'kubernetes-node',
  kubectl: 'kubernetes-client',
  [NODE_24]: 'nodejs=24',
  openssl: 'openssl',
  'redis-server': 'redis-server'
}

const failedInstalls = new Map<string, string>()

/** The program's absolute path. Installs it if need be, and throws, saying why, when it cannot be had. */
export function tool(name: string): string {
  // What another process is installing may be there, and not yet whole.
  const found = !existsSync(LOCK) && toolAtHand(name)
  if (found) return found
  const failure = failedInstalls.get(name) ?? install([name])
  const installed = toolAtHand(name)
  if (installed) return installed
  failedInstalls.set(name, failure)
  throw new Error(`${name} is not on PATH, and ${failure}`, {cause: failure})
}

/** Installs every missing program that conda-forge has in one go, which is faster than each on first need. */
export function installTools(): void {
  const names = Object.keys(PACKAGES)
  const failure = install(names)
  const missing = names.filter(name => !toolAtHand(name))
  if (missing.length > 0) throw new Error(`PATH has no ${missing.join(', ')}, and ${failure}`)
}

/** Like `tool`, but never installs. */
export function toolAtHand(name: string): string | undefined {
  const folders = [...searchPath(), join(CACHE, 'bin')]
  if (name !== NODE_24) return programsIn(folders, name)[0]
  return [process.execPath, ...programsIn(folders, 'node')].find(isNode24)
}

function searchPath(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter(Boolean)
}

function programsIn(folders: string[], name: string): string[] {
  return folders.map(folder => resolve(folder, name)).filter(isProgram)
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

const nodeVersions = new Map([[process.execPath, process.version]])

function isNode24(path: string): boolean {
  const version = nodeVersions.get(path) ?? spawnSync(path, ['--version'], {encoding: 'utf8'}).stdout ?? ''
  nodeVersions.set(path, version)
  return version.startsWith('v24.')
}

/** Returns what to say if a program is still missing afterwards. */
function install(names: readonly string[]): string {
  if (names.some(name => !PACKAGES[name])) return 'it has to come from the package manager of your system'
  const [installer] = INSTALLERS.flatMap(each => programsIn(searchPath(), each))
  if (!installer) return `no installer for conda-forge (${INSTALLERS.join(', ')}) is at hand`

  return whileLocked(() => {
    const specs = [...new Set(names.filter(name => !toolAtHand(name)).map(name => PACKAGES[name]))]
    if (specs.length === 0) return 'it was there a moment ago'
    const verb = existsSync(join(CACHE, 'conda-meta')) ? 'install' : 'create'
    const flags = ['--yes', '--quiet', '--prefix', CACHE, '--override-channels', '--channel', 'conda-forge']
    const run = spawnSync(installer, [verb, ...flags, ...specs], {encoding: 'utf8', timeout: INSTALL_TIMEOUT_MS})
    const why = run.error?.message ?? run.stderr.trim()
    return `installing ${specs.join(', ')} from conda-forge did not provide it: ${why}`
  })
}

// Test files run in several processes, and two installers in one prefix would corrupt it.
function whileLocked<T>(work: () => T): T {
  mkdirSync(join(CACHE, '..'), {recursive: true})
  while (!tryLock()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK_POLL_MS)
  try {
    return work()
  } finally {
    rmSync(LOCK, {force: true})
  }
}

function tryLock(): boolean {
  const held = statSync(LOCK, {throwIfNoEntry: false})
  if (held && Date.now() - held.mtimeMs > INSTALL_TIMEOUT_MS) rmSync(LOCK, {force: true})
  try {
    writeFileSync(LOCK, '', {flag: 'wx'})
    return true
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false
    throw error
  }
}
