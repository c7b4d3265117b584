// Runs workflow.yml through act while real Helm upgrades the chart, and prints what happened as JSON.
// act looks for a route to the outside when it starts, so this runs only where loopback is the sole interface.
import {cpSync, rmSync, writeFileSync} from 'node:fs'
import {networkInterfaces} from 'node:os'
import {delimiter, dirname, join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {RELEASED_SHA, releasePullRequest} from '../../lab/action/events.js'
import {ACTION, ACTION_FILE, BUNDLE} from '../../lab/action/metadata.js'
import {startGitHub, type GitHubServer} from '../../lab/github.js'
import {scratchFolder} from '../../lab/paths.js'
import {runProcess, startProcess, type Running} from '../../lab/processes.js'
import {FluxRelease} from '../../lab/real/flux-release.js'
import {startHelmLab} from '../../lab/real/helm-lab.js'
import {NODE_24, tool} from '../../lab/tools.js'
import {until} from '../../lab/until.js'

const WORKFLOW = '.github/workflows/release.yml'

/** A repository that holds what users get of the action, and the workflow. */
async function makeRepository(folder: string): Promise<void> {
  cpSync(ACTION_FILE, join(folder, 'action.yml'))
  cpSync(BUNDLE, join(folder, ACTION.runs.main))
  cpSync(fileURLToPath(new URL('workflow.yml', import.meta.url)), join(folder, WORKFLOW))
  writeFileSync(join(folder, dirname(ACTION.runs.main), 'package.json'), '{"type": "module"}')
  const git = (...args: string[]) => runProcess(tool('git'), args, {cwd: folder, env: {HOME: folder}})
  await git('init')
  await git('add', '.')
  await git('-c', 'user.name=Lab', '-c', 'user.email=lab@example.com', 'commit', '--message', 'Release')
}

function startAct(repository: string, home: string, github: GitHubServer, kubeconfig: string): Running {
  const flags = [
    ...['--workflows', WORKFLOW, '--platform', 'ubuntu-latest=-self-hosted'],
    ...['--action-offline-mode', '--no-cache-server', '--container-daemon-socket', '-'],
    ...Object.entries(github.env).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
    ...['--secret', `GITHUB_TOKEN=${github.token}`, '--secret', `KUBECONFIG=${kubeconfig}`]
  ]
  // act runs the first node on PATH, whatever action.yml asks for.
  const PATH = [dirname(tool(NODE_24)), process.env.PATH].join(delimiter)
  return startProcess(tool('act'), ['push', ...flags], {
    cwd: repository,
    env: {PATH, HOME: home, ACT_DISABLE_VERSION_CHECK: '1'}
  })
}

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Run this in a loopback-only network namespace')

const folder = scratchFolder('act')
const github = await startGitHub()
const lab = await startHelmLab()
try {
  releasePullRequest(github, WANTED)
  await makeRepository(join(folder, 'repository'))
  const release = await FluxRelease.create(lab.backend, {name: 'web', namespace: 'apps', otherNamespace: 'edge'})
  await release.deploy(PREVIOUS)

  const act = startAct(join(folder, 'repository'), folder, github, await lab.backend.kubeconfig())
  await until('the step to start', () => act.hasEnded() || act.output().includes('HelmRelease apps/web'))
  const logBeforeUpgrade = act.output()
  await release.deploy(WANTED)
  const {exitCode} = await act.finished

  const statuses = github.statuses.filter(({sha}) => sha === RELEASED_SHA)
  console.log(JSON.stringify({exitCode, logBeforeUpgrade, log: act.output(), comments: github.comments, statuses}))
} finally {
  await Promise.all([lab.stop(), github.stop()])
  rmSync(folder, {recursive: true, force: true})
}
