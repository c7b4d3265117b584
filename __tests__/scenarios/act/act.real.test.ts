import {expect, test} from '@jest/globals'
import {spawnSync} from 'node:child_process'
import {fileURLToPath} from 'node:url'
import {PULL_REQUEST} from '../../lab/action/events.js'
import {describeWithTools} from '../../lab/describe-with-tools.js'
import {REPOSITORY_ROOT} from '../../lab/paths.js'
import {runProcess} from '../../lab/processes.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS} from '../../lab/real/control-plane.js'
import {SCENARIO_TIMEOUT_MS} from '../../lab/scenario/verify.js'
import {NODE_24, tool} from '../../lab/tools.js'

const RUN_WORKFLOW = fileURLToPath(new URL('run-workflow.ts', import.meta.url))

/** The arguments of `unshare` that run the command in a network namespace with nothing but loopback. */
function isolated(...command: string[]): string[] {
  return ['--map-root-user', '--net', 'sh', '-c', '"$0" link set lo up && exec "$@"', tool('ip'), ...command]
}

function whyNoNamespace(): string | undefined {
  const {status, stderr} = spawnSync(tool('unshare'), isolated('true'), {encoding: 'utf8'})
  return status === 0 ? undefined : `this user may not make a network namespace: ${stderr.trim()}`
}

async function followsAnUpgrade(): Promise<void> {
  const command = isolated(process.execPath, '--import', 'tsx', RUN_WORKFLOW)
  const report = JSON.parse(await runProcess(tool('unshare'), command, {cwd: REPOSITORY_ROOT}))

  expect(report.log).toContain('next step saw rolled_out at 1.2.0 on Node v24.')
  expect(report.exitCode).toBe(0)
  expect(report.logBeforeUpgrade).toMatch(/HelmRelease apps\/web: progressing.*1\.1\.0/)
  expect(report.log).toMatch(/Summary[^]*web-gateway/)
  expect(report.log).toMatch(/Success - Post /)
  expect(report.comments).toMatchObject([{pullRequest: PULL_REQUEST, body: expect.stringMatching(/rolled out/i)}])
  expect(report.statuses.at(0)).toMatchObject({context: 'rollout/lab/web', state: 'pending'})
  expect(report.statuses.at(-1)).toMatchObject({context: 'rollout/lab/web', state: 'success'})
}

describeWithTools(
  [...CONTROL_PLANE_TOOLS, 'act', NODE_24, 'git', 'unshare', 'ip'],
  'a workflow file, run by act',
  () => test('uses: ./ follows a real helm upgrade', followsAnUpgrade, START_TIMEOUT_MS + SCENARIO_TIMEOUT_MS),
  whyNoNamespace
)
