import {writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {application} from '../../fixtures/argo-cd.js'
import {short} from '../../fixtures/commits.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {ArgoApplication} from '../../lab/real/argo-application.js'
import {writeChart, type ChartValues} from '../../lab/real/chart.js'
import {startRegistry} from '../../lab/registry.js'
import {saying} from '../cases/parts.js'
import {NO_RETRY, RECONCILING, type Stage, type StagedTest, type Wait} from './stage.js'

/** The workflow's own repository, which Argo CD reads too. */
async function ownRepository({lab, names}: Stage, path: string) {
  const repository = `example/${names.name}`
  const git = await lab.git.create(repository)
  const commits: string[] = []
  const commit = async () => (commits.push(await git.commit()), commits.at(-1) as string)
  const waitFor = (inputs: Wait['inputs']): Wait => ({
    inputs: {reconcile: 'true', ...inputs},
    env: {GITHUB_SERVER_URL: 'http://127.0.0.1'},
    onGitHub(github) {
      github.repository = repository
      commits.forEach((sha, index) => github.addCommit(sha, commits.slice(0, index).slice(-1)))
      github.branches.set('main', commits.at(-1) as string)
    }
  })
  return {
    source: {repoURL: git.url, path, targetRevision: 'main'},
    waitFor,
    waitForCommit: (revision: string) => waitFor({version: '', charts: '', revision}),
    commitChart(version: string, values?: ChartValues) {
      writeChart(join(git.folder, path), names, version, values)
      return commit()
    },
    commitFile(name: string, content: object) {
      writeFileSync(join(git.folder, name), JSON.stringify(content))
      return commit()
    }
  }
}

/** Charts in a registry and in Git, and waits for a commit. */
export function testSources(test: StagedTest): void {
  for (const [title, before, after] of [
    ['a range', '1.x', '1.x'],
    ['a pin', PREVIOUS, WANTED]
  ]) {
    test(`an OCI source with ${title}`, async stage => {
      const {name} = stage.names
      const registry = await startRegistry()
      try {
        const url = `oci://${registry.host}/charts/${name}`
        await stage.lab.argoCd.register(name, {type: 'oci', url, insecureOCIForceHttp: 'true'})
        await registry.pushPackage(await stage.publish(PREVIOUS))
        const app = await stage.installed({repoURL: url, path: '.', targetRevision: before})
        await registry.pushPackage(await stage.publish(WANTED))
        await stage.expectFollowedTo(WANTED, RECONCILING, () => app.edit({spec: {source: {targetRevision: after}}}))
      } finally {
        await registry.stop()
      }
    })
  }

  test('a chart with its values in a second source', async stage => {
    const git = await ownRepository(stage, '.')
    await git.commitFile('values.json', {webReplicas: 1})
    const values = {repoURL: git.source.repoURL, targetRevision: 'main', ref: 'values'}
    await stage.installed([values, {...stage.helmSource(), helm: {valueFiles: ['$values/values.json']}}])
    await stage.publish(WANTED)
    await stage.expectFollowedTo(WANTED, RECONCILING)

    const commit = await git.commitFile('values.json', {rendersAs: '1.2.1'})
    await stage.expectFollowedTo(short(commit), git.waitForCommit(commit))
  })

  test('a chart in Git, in a folder of any name', async stage => {
    const git = await ownRepository(stage, 'deploy')
    await git.commitChart(PREVIOUS)
    await stage.installed(git.source)
    await git.commitChart(WANTED)
    await stage.expectFollowedTo(WANTED, git.waitFor({}))
  })

  test('a commit, by way of a later one', async stage => {
    const git = await ownRepository(stage, 'deploy')
    await git.commitChart(PREVIOUS)
    await stage.installed(git.source)
    const commit = await git.commitChart(WANTED)
    const later = await git.commitFile('notes.json', {})
    await stage.expectFollowedTo(short(later), git.waitForCommit(commit))
  })

  test('a commit that changes no manifest', async stage => {
    const git = await ownRepository(stage, 'deploy')
    await git.commitChart(PREVIOUS)
    await stage.installed(git.source)
    const commit = await git.commitFile('notes.json', {})
    await stage.expectEnding('rolled_out', {runningVersion: short(commit)}, git.waitForCommit(commit))
  })

  test('a commit whose hook fails', async stage => {
    const git = await ownRepository(stage, 'deploy')
    await git.commitChart(PREVIOUS)
    await stage.installed(git.source, NO_RETRY)
    const commit = await git.commitChart(WANTED, {failingHook: 'post-upgrade'})
    await stage.expectEnding('rollout_failed', {message: saying('PostSync hook')}, git.waitForCommit(commit))
  })

  test('a commit that does not render, while the one before stays healthy', async stage => {
    const git = await ownRepository(stage, 'deploy')
    await git.commitChart(PREVIOUS)
    await stage.installed(git.source)
    const commit = await git.commitFile('deploy/Chart.yaml', {apiVersion: 'v2'})
    const wait = git.waitForCommit(commit)
    const inputs = {...wait.inputs, timeout: '30s'}
    await stage.expectEnding('timeout', {message: saying('ComparisonError')}, {...wait, inputs})
  })

  test("a commit that moves a pin in an app of apps waits for that Application's pods", async stage => {
    const git = await ownRepository(stage, '.')
    const rootNames = {...stage.names, name: `${stage.names.name}-root`}
    const commitPin = (version: string) => {
      const {metadata, ...child} = application(stage.helmSource(version), stage.names)
      return git.commitFile('child.json', {...child, metadata: {name: metadata.name, namespace: metadata.namespace}})
    }
    await stage.publish(PREVIOUS)
    await stage.publish(WANTED)
    await commitPin(PREVIOUS)
    await (await ArgoApplication.create(stage.lab, rootNames, git.source)).untilHealthy()
    await new ArgoApplication(stage.lab, stage.names).untilHealthy()
    const commit = await commitPin(WANTED)
    await stage.expectFollowedTo(short(commit), git.waitForCommit(commit))
  })
}
