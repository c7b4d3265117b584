// The CPU time of a finished rollout that is reported to GitHub, beside that of an earlier commit's bundle.
import {execFileSync} from 'node:child_process'
import {readFileSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {WANTED} from '../__tests__/fixtures/common.js'
import {RELEASED_SHA, releasePullRequest} from '../__tests__/lab/action/events.js'
import {startAction, type ActionOptions} from '../__tests__/lab/action/runner.js'
import {selfSigned} from '../__tests__/lab/certificates.js'
import {startGitHub} from '../__tests__/lab/github.js'
import {REPOSITORY_ROOT, scratchFolder} from '../__tests__/lab/paths.js'
import {NODE_24, tool} from '../__tests__/lab/tools.js'
import {PROBE, type Usage} from './contenders.js'
import {compare, interleave, type Benchmark} from './figures.js'
import {onRealPlane, stageFinished} from './stage.js'

const BASELINE = 'de06972'

export const cost: Benchmark = ({runs}) =>
  onRealPlane(async backend => {
    const folder = scratchFolder('cost')
    const write = (name: string, content: string | Buffer) => {
      writeFileSync(join(folder, name), content)
      return join(folder, name)
    }
    write('package.json', baselineFile('dist/package.json'))
    const baseline = write('index.js', baselineFile('dist/index.js'))

    const {name} = await stageFinished(backend)
    const inputs = {
      kubeconfig: backend.plane.kubeconfig(),
      charts: name,
      version: WANTED,
      comment: 'true',
      check: 'true'
    }
    const tls = await selfSigned()
    const env = {
      NODE_EXTRA_CA_CERTS: write('ca.pem', tls.ca),
      NODE_OPTIONS: `--require ${JSON.stringify(PROBE)}`,
      PROBE_FILE: write('probe.json', '')
    }
    const lastCpuMs = () => (JSON.parse(readFileSync(env.PROBE_FILE, 'utf8')) as Usage).cpuMs

    async function job(entries?: ActionOptions['entries']) {
      const github = await startGitHub({tls})
      try {
        releasePullRequest(github, WANTED)
        const run = startAction({node: tool(NODE_24), entries, inputs, github, env})
        const {exitCode, log} = await run.finished
        const reported = github.comments.length === 1 && `${Object.values(github.statesOn(RELEASED_SHA))}` === 'success'
        if (exitCode !== 0 || !reported) throw new Error(`It did not report a rollout:\n${log}`)
        const step = lastCpuMs()
        if ((await run.post()).exitCode !== 0) throw new Error('Its post step failed')
        return {step, post: lastCpuMs()}
      } finally {
        await github.stop()
      }
    }

    const {now, before} = await interleave(runs, {now: job, before: () => job({main: baseline, post: baseline})})
    const row = (work: string, part: 'step' | 'post', most?: number) =>
      compare(
        work,
        now.map(one => one[part]),
        `commit ${BASELINE}`,
        before.map(one => one[part]),
        most
      )
    return [
      row('CPU time, all rolled out already, with the comment and the status', 'step', 0.8),
      row('CPU time of its post step', 'post')
    ]
  })

function baselineFile(path: string): Buffer {
  return execFileSync('git', ['show', `${BASELINE}:${path}`], {cwd: REPOSITORY_ROOT, maxBuffer: Infinity})
}
