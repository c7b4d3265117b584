import {expect, test} from '@jest/globals'
import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {REPOSITORY_ROOT} from '../paths.js'
import {startProcess} from '../processes.js'
import {SCENARIO_TIMEOUT_MS} from '../scenario/verify.js'

// With nothing on PATH, it has Node alone.
function demo(...args: string[]) {
  const options = {cwd: REPOSITORY_ROOT, env: {...process.env, PATH: ''}}
  return startProcess(process.execPath, ['--import', 'tsx', 'scripts/demo.ts', ...args], options).finished
}

test.concurrent(
  'the demo follows a rollout and says where the summary is',
  async () => {
    const {exitCode, stdout, stderr} = await demo()
    expect({exitCode, stderr}).toEqual({exitCode: 0, stderr: ''})
    expect(stdout).toMatch(/helm-controller \d[^]*HelmRelease apps\/web: progressing[^]*rolled_out/)
    expect(stdout).not.toMatch(/^::/m)
    const [, path] = /^Job summary: +(.+)$/m.exec(stdout) ?? []
    expect(readFileSync(join(REPOSITORY_ROOT, path), 'utf8')).toContain('Rolled out: web 1.2.0')
  },
  SCENARIO_TIMEOUT_MS
)

test.concurrent.each([
  ['canary', /pause 8s[^]*rolled_out/],
  ['failure', /rollout_failed.*1\.2\.0 failed.*CrashLoopBackOff/]
])(
  'the %s demo tells its story',
  async (name, story) => {
    expect(await demo(name)).toEqual({exitCode: 0, stderr: '', stdout: expect.stringMatching(story)})
  },
  SCENARIO_TIMEOUT_MS
)

test('an unknown demo is refused, listing the known ones', async () => {
  expect(await demo('downgrade')).toMatchObject({exitCode: 1, stderr: expect.stringContaining('[upgrade')})
})
