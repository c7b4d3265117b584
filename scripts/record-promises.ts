// Takes __tests__/promises/released from a released commit: its action.yml, its roles, and what its bundle does.
import {execFileSync} from 'node:child_process'
import {cpSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {REPOSITORY_ROOT, scratchFolder} from '../__tests__/lab/paths.js'
import {RELEASED} from '../__tests__/promises/released.js'

function recordedCommit(): string {
  return (JSON.parse(readFileSync(join(RELEASED, 'behaviour.json'), 'utf8')) as {commit: string}).commit
}

function run(program: string, args: string[], env: NodeJS.ProcessEnv = {}): void {
  execFileSync(program, args, {cwd: REPOSITORY_ROOT, env: {...process.env, ...env}, stdio: 'inherit'})
}

const commit = process.argv[2] ?? recordedCommit()
const folder = scratchFolder('released')
const archive = join(folder, 'release.tar')
run('git', ['archive', '--output', archive, commit, 'action.yml', 'rbac', 'dist'])
run('tar', ['-xf', archive, '-C', folder])
for (const path of ['action.yml', 'rbac']) cpSync(join(folder, path), join(RELEASED, path), {recursive: true})
run('npm', ['run', '-s', 'jest', '--', '__tests__/promises/behaviour'], {
  RECORD_PROMISES: commit,
  ROLLOUT_WAIT_BUNDLE: join(folder, 'dist', 'index.js')
})
run('npx', ['prettier', '--write', join(RELEASED, 'behaviour.json')])
