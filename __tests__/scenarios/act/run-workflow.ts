// Runs workflow.yml through act while real Helm upgrades the chart, and prints what happened as JSON.
import {readFileSync, rmSync} from 'node:fs'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {startAct} from '../../lab/action/act.js'
import {RELEASED_SHA, releasePullRequest} from '../../lab/action/events.js'
import {startGitHub} from '../../lab/github.js'
import {scratchFolder} from '../../lab/paths.js'
import {FluxRelease} from '../../lab/real/flux-release.js'
import {startHelmLab} from '../../lab/real/helm-lab.js'
import {until} from '../../lab/until.js'

const workflow = readFileSync(new URL('workflow.yml', import.meta.url), 'utf8')
const folder = scratchFolder('act')
const github = await startGitHub()
const lab = await startHelmLab()
try {
  releasePullRequest(github, WANTED)
  const release = await FluxRelease.create(lab.backend, {name: 'web', namespace: 'apps', otherNamespace: 'edge'})
  await release.deploy(PREVIOUS)

  const act = await startAct({workflow, folder, github, kubeconfig: await lab.backend.kubeconfig()})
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
