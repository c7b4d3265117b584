// The live lab's own namespaces and cgroups. Whatever runs in them ends with their first process.
import {execFileSync, spawn} from 'node:child_process'
import {once} from 'node:events'
import {existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync} from 'node:fs'
import {networkInterfaces} from 'node:os'
import {basename, dirname, join} from 'node:path'
import {until} from '../until.js'

export const NODE_NAME = 'lab'
/** A second address on the loopback interface: a kubelet refuses 127.0.0.1 as its node's. */
export const NODE_ADDRESS = '10.99.0.1'
export const GIT_HOST = 'github.example.com'

const CGROUPS = '/sys/fs/cgroup'
const GROUP_PREFIX = 'rollout-wait-lab-'
const INSIDE = 'ROLLOUT_WAIT_LAB_ISOLATED'

export function isIsolated(): boolean {
  return process.env[INSIDE] === 'true'
}

/** Runs this very program again in isolation, and resolves with its exit code once nothing is left of it. */
export async function rerunIsolated(): Promise<number> {
  if (process.getuid?.() !== 0) throw new Error('The live lab runs a kubelet, so it needs root on Linux.')
  if (!existsSync(join(CGROUPS, 'memory'))) throw new Error(`The live lab needs cgroup v1 mounted at ${CGROUPS}.`)
  const parents = hierarchies().map(({folder, path}) => join(CGROUPS, folder, path))
  await removeGroups(parents.flatMap(abandonedGroups))
  const groups = parents.map(parent => join(parent, GROUP_PREFIX + process.pid))
  try {
    groups.forEach(createGroup)
    const child = spawn('sh', isolating(groups), {stdio: 'inherit', env: {...process.env, [INSIDE]: 'true'}})
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill('SIGKILL'))
    const [exitCode] = await once(child, 'exit')
    return exitCode ?? 130
  } finally {
    await removeGroups(groups)
  }
}

/** The arguments of a shell that joins the cgroups and then becomes `unshare`. */
function isolating(groups: string[]): string[] {
  const join = 'while [ "$1" != -- ]; do echo $$ > "$1/cgroup.procs" || exit; shift; done; shift; exec "$@"'
  const namespaces = ['--mount', '--net', '--pid', '--uts', '--ipc', '--cgroup']
  return [
    ...['-c', join, 'sh', ...groups, '--'],
    ...['setpriv', '--pdeathsig', 'KILL'],
    ...['unshare', ...namespaces, '--fork', '--kill-child', '--mount-proc', '--propagation', 'private'],
    // A shell stays as the first process, since Node would not reap the orphans that containerd leaves.
    ...['sh', '-c', '"$@"; exit $?', 'sh', process.execPath, ...process.execArgv, ...process.argv.slice(1)]
  ]
}

/** Makes the new namespaces look like a machine of their own. */
export function furnishNamespaces(): void {
  // Both hold only in fresh namespaces, and what follows must never touch the machine's.
  if (process.ppid !== 1 || Object.keys(networkInterfaces()).length > 0) throw new Error('The lab is not isolated.')
  const run = (program: string, ...args: string[]) => execFileSync(program, args)
  run('ip', 'link', 'set', 'lo', 'up')
  run('ip', 'address', 'add', `${NODE_ADDRESS}/32`, 'dev', 'lo')
  run('hostname', NODE_NAME)

  // The kubelet would otherwise tune the machine's kernel.
  run('mount', '--bind', '-o', 'ro', '/proc/sys', '/proc/sys')
  for (const folder of [CGROUPS, '/run', '/var/lib', '/var/log']) run('mount', '-t', 'tmpfs', 'lab', folder)
  for (const {folder, controllers} of hierarchies()) {
    const options = controllers.startsWith('name=') ? `none,${controllers}` : controllers
    run(
      'mount',
      '--mkdir',
      ...(options ? ['-t', 'cgroup', '-o', options] : ['-t', 'cgroup2']),
      'lab',
      join(CGROUPS, folder)
    )
  }
  writeFileSync('/run/hosts', `127.0.0.1 localhost ${GIT_HOST}\n${NODE_ADDRESS} ${NODE_NAME}\n`)
  run('mount', '--bind', '/run/hosts', '/etc/hosts')
  run('mount', '--make-rshared', '/')
  // Scratch folders then vanish with the mount, however the lab ends.
  process.env.TMPDIR = mkdirSync('/run/tmp', {recursive: true})
}

function hierarchies() {
  const rows = readFileSync('/proc/self/cgroup', 'utf8').trim().split('\n')
  return rows.map(row => {
    const [, controllers, path] = row.split(':')
    return {controllers, path, folder: controllers.replace('name=', '') || 'unified'}
  })
}

function createGroup(group: string): void {
  mkdirSync(group)
  // A cpuset starts empty, and takes no process until it has cores and memory.
  for (const file of ['cpuset.cpus', 'cpuset.mems']) {
    if (existsSync(join(group, file))) writeFileSync(join(group, file), readFileSync(join(dirname(group), file)))
  }
}

/** Those of a lab that was killed outright. */
function abandonedGroups(parent: string): string[] {
  const isAbandoned = (name: string) =>
    name.startsWith(GROUP_PREFIX) && !existsSync(`/proc/${name.slice(GROUP_PREFIX.length)}`)
  return subgroups(parent).filter(group => isAbandoned(basename(group)))
}

async function removeGroups(groups: string[]): Promise<void> {
  for (const group of groups.filter(existsSync)) {
    const isEmpty = () => readFileSync(join(group, 'cgroup.procs'), 'utf8') === ''
    await until(`the processes of ${group} to end`, isEmpty)
    await removeGroups(subgroups(group))
    rmdirSync(group)
  }
}

function subgroups(group: string): string[] {
  const entries = readdirSync(group, {withFileTypes: true})
  return entries.filter(entry => entry.isDirectory()).map(entry => join(group, entry.name))
}
