import {describe, expect, test} from '@jest/globals'
import {COMMIT, LATER, OLD, REPOSITORY_URL} from '../../../fixtures/commits.js'
import {condition, PREVIOUS, WANTED} from '../../../fixtures/common.js'
import {generatedHelmChart, helmChart, helmRelease} from '../../../fixtures/flux.js'
import {deploy} from '../../../fixtures/helm-controller.js'
import {apply, gitRepository, kustomization, revisionAt} from '../../../fixtures/kustomization.js'
import {after, ago, editSpec, Story} from '../../../fixtures/story.js'
import type {Asked} from '../../../judge/fake-view.js'
import {MINUTE} from '../../../judge/waiting.js'
import {shaOf} from '../../../lab/github.js'
import {mergePatch, timestamp, type Manifest} from '../../../lab/manifest.js'
import {REVERT, tracing} from './parts.js'

const HOUR = 60 * MINUTE
const TEMPLATE = 'charts/web/templates/deployment.yaml'
const CHART_FILE = 'charts/web/Chart.yaml'
const git = (fetched = COMMIT) => gitRepository({fetched, fetchedAt: Date.now() - MINUTE})
const root = after(kustomization({name: 'root'}), apply(COMMIT))

/** A release by `chartRef`, and its HelmChart. */
function inGit(spec: object = {}, repository = git()) {
  const chart = (seen: string, version: string, age: number, patch: object = {}) => {
    const status = {
      observedSourceArtifactRevision: revisionAt(seen),
      observedChartName: 'web',
      artifact: {lastUpdateTime: timestamp(Date.now() - age)}
    }
    return mergePatch(helmChart({chart: './charts/web', fetched: version, repository}, {spec, status}), patch)
  }
  const release = (version: string, age: number) => {
    const template = helmRelease({template: {}})
    const [deployed] = new Story(template).play(ago(age, deploy(version))).slice(-1)
    return mergePatch(deployed, {spec: {chart: null, chartRef: {kind: 'HelmChart', name: 'web'}}})
  }
  return {chart, release, unbuilt: (seen = COMMIT) => [chart(seen, PREVIOUS, HOUR), release(PREVIOUS, HOUR)]}
}

/** `later` is what differs between the commit before ours and the one after. */
function changing(files: string[] | null, given: Manifest[], goal: Asked = {}, later = files) {
  const waiting = tracing(given, goal)
  waiting.cluster.facts.changedFiles = ({since}: {since?: string}) => (since ? later : files)
  return waiting
}

const {chart, release, unbuilt} = inGit()

describe('a chart in Git', () => {
  test('is waited for through each write of its build, with no question about files', () => {
    const ready = (status: boolean | 'Unknown') => ({
      status: {conditions: [condition('Ready', status, 'Built', `packaged 'web' chart with version '${WANTED}'`)]}
    })
    const waiting = changing([CHART_FILE], [git(), ...unbuilt(OLD)])
    const seen = [
      waiting.see(),
      waiting.see(chart(COMMIT, PREVIOUS, HOUR, ready('Unknown'))),
      waiting.see(chart(COMMIT, PREVIOUS, HOUR, ready(true))),
      waiting.see(chart(COMMIT, WANTED, 0, ready(true))),
      waiting.see(release(WANTED, 0))
    ]
    const texts = ['has not been built', 'is building', 'is building', 'is fetched', '1 deployment runs']
    expect(seen.map(({reason}) => reason)).toEqual(texts.map(text => expect.stringContaining(text)))
    expect(waiting.questions.size).toBe(0)
  })

  test('that cannot be built holds the wait', () => {
    const failing = {status: {conditions: [condition('Ready', false, 'ChartPackageError', 'no templates')]}}
    const given = [git(), chart(COMMIT, PREVIOUS, HOUR, failing), release(PREVIOUS, HOUR)]
    expect(changing([], given).see().reason).toContain('no templates')
  })

  test('whose HelmChart has not seen its new spec is not blamed for its version', () => {
    const given = [git(), chart(COMMIT, PREVIOUS, HOUR, {metadata: {generation: 2}}), release(PREVIOUS, HOUR)]
    expect(changing([TEMPLATE], given).atDeadline().verdict).toBe('timeout')
  })

  test('brings a revert with it', () => {
    const waiting = changing([CHART_FILE], [git(LATER), chart(LATER, WANTED, 0), release(WANTED, 0)])
    waiting.cluster.facts.commitsSince = REVERT
    expect(waiting.see().reason).toContain('was reverted by')
  })

  test('is found in `spec.chart` too', () => {
    const owner = helmRelease({template: {chart: './charts/web', repository: git()}})
    const generated = generatedHelmChart(owner, {fetched: PREVIOUS}, {status: unbuilt()[0].status})
    const given = [git(), generated, after(owner, ago(HOUR, deploy(PREVIOUS)))]
    expect(changing([TEMPLATE], given).see().reason).toContain('so Flux does not deploy that')
  })
})

describe('a chart in Git that keeps its version', () => {
  const values = {valuesFiles: ['./charts/web/values-prod.yaml', 'env/prod.yaml']}
  test.each<[string, object, boolean]>([
    [TEMPLATE, {}, true],
    [CHART_FILE, {}, true],
    ['charts/web/values.yaml', {}, true],
    ['charts/web/config/nginx.conf', {chart: 'charts/web/'}, true],
    ['charts/web/README.md', {}, false],
    ['charts/web/ci/test.yaml', {}, false],
    ['charts/web/templates/tests/smoke.yaml', {}, false],
    ['charts/web/values-prod.yaml', {}, false],
    ['charts/web-api/values.yaml', {}, false],
    ['src/main.go', {}, false],
    ['charts/web/values-prod.yaml', values, true],
    ['env/prod.yaml', values, true],
    ['charts/web/values-staging.yaml', values, false],
    ['charts/web/values.yaml', values, false],
    ['templates/deployment.yaml', {chart: './'}, true],
    ['values.yaml', {chart: '.'}, true],
    ['clusters/prod/release.yaml', {chart: './'}, false],
    ['web-1.1.0.tgz', {chart: './web-1.1.0.tgz'}, true],
    [TEMPLATE, {reconcileStrategy: 'Revision'}, false]
  ])('when %s changes, with %j, holds the wait: %s', (file, spec, holds) => {
    const {verdict} = changing([file], [git(), ...inGit(spec).unbuilt()]).see()
    expect(verdict).toBe(holds ? 'pending' : 'rolled_out')
  })

  test('fails once no bump has come within follow-timeout, and says how to mend that', () => {
    const waiting = changing([TEMPLATE], [git(), root, ...unbuilt()])
    expect(waiting.see().verdict).toBe('pending')
    expect(waiting.after(4 * MINUTE).verdict).toBe('pending')
    expect(waiting.after(MINUTE)).toMatchObject({
      verdict: 'rollout_failed',
      deployer: {
        message: expect.stringContaining(TEMPLATE),
        nextStep: expect.stringMatching(/Bump `version` in charts\/web\/Chart.yaml.*reconcileStrategy: Revision/)
      }
    })
  })

  test('with fail-fast, still leaves the commit time to bring a new spec', () => {
    const waiting = changing([TEMPLATE], [git(), ...unbuilt()], {failFast: true})
    expect([waiting.see(), waiting.after(MINUTE)].map(({verdict}) => verdict)).toEqual(['pending', 'rollout_failed'])
  })

  test('passes when a later commit bumps it', () => {
    const waiting = changing([TEMPLATE], [git(), ...unbuilt()], {}, [TEMPLATE, CHART_FILE])
    waiting.see()
    expect(waiting.see(git(LATER), chart(LATER, WANTED, 0), release(WANTED, 0)).verdict).toBe('rolled_out')
  })

  test('goes on waiting when a later commit edits Chart.yaml but not the version', () => {
    const waiting = changing([TEMPLATE], [git(), ...unbuilt()], {}, [TEMPLATE, CHART_FILE])
    waiting.see()
    expect(waiting.see(git(LATER), ...unbuilt(LATER)).verdict).toBe('pending')
  })

  test.each([
    ['edits Chart.yaml but not the version', unbuilt(LATER), 'rollout_failed'],
    ['bumps it', [chart(LATER, WANTED, 0), release(WANTED, 0)], 'rolled_out']
  ])('when it is seen to arrive with a later commit, and one of them %s', (_name, built, verdict) => {
    const waiting = changing([TEMPLATE], [git(OLD), ...unbuilt(OLD)], {}, [TEMPLATE, CHART_FILE])
    waiting.see()
    waiting.see(git(LATER), ...built)
    expect(waiting.atDeadline().verdict).toBe(verdict)
  })

  test('is not taken for unbuilt when the watch of its repository lags', () => {
    const waiting = changing([CHART_FILE], [git(OLD), chart(COMMIT, WANTED, 2 * MINUTE), release(WANTED, 2 * MINUTE)])
    waiting.see()
    expect(waiting.see(git(LATER), chart(LATER, WANTED, 2 * MINUTE)).verdict).toBe('rolled_out')
  })

  test('stays green under a later commit once it was seen built from ours', () => {
    const waiting = changing([TEMPLATE], [git(), chart(COMMIT, WANTED, 0), release(WANTED, 0)])
    waiting.see()
    const later = gitRepository({fetched: LATER, fetchedAt: Date.now() + MINUTE})
    expect(waiting.see(later, chart(LATER, WANTED, 0)).verdict).toBe('rolled_out')
  })

  const rebuilt = [git(), chart(COMMIT, PREVIOUS, 0), release(PREVIOUS, HOUR)]
  test.each<[string, Manifest[], string[] | null, string]>([
    ['a later commit came, and none bumped it', [git(LATER), ...unbuilt(LATER)], [TEMPLATE], 'timeout'],
    ['a later commit came after the bump', [git(LATER), ...unbuilt(LATER)], [TEMPLATE, CHART_FILE], 'rolled_out'],
    ['it was built again, but not released again', rebuilt, [TEMPLATE], 'rollout_failed'],
    ['it was built again after its bump was released', rebuilt, [TEMPLATE, CHART_FILE], 'rolled_out'],
    ['only new values were released', [git(), unbuilt()[0], release(PREVIOUS, 0)], [TEMPLATE], 'rollout_failed'],
    ['it is new', [git(), chart(COMMIT, PREVIOUS, 0), release(PREVIOUS, 0)], [TEMPLATE], 'rolled_out'],
    ['GitHub does not list all files', [git(), ...unbuilt()], null, 'unverified']
  ])('at a first look when %s', (_name, given, files, verdict) => {
    expect(changing(files, given).atDeadline().verdict).toBe(verdict)
  })

  test.each([
    ['base/templates/deployment.yaml', 'pending'],
    ['templates/deployment.yaml', 'rolled_out']
  ])('in a repository that includes ours, when %s changes: %s', (file, verdict) => {
    const theirs = shaOf('theirs')
    const outer = gitRepository(
      {name: 'outer', url: `${REPOSITORY_URL}-fleet`, fetched: theirs},
      {
        spec: {include: [{repository: {name: 'config'}, fromPath: 'base', toPath: 'charts/web'}]},
        status: {includedArtifacts: [{revision: revisionAt(COMMIT)}]}
      }
    )
    const given = [git(), outer, ...inGit({reconcileStrategy: 'Revision'}, outer).unbuilt(theirs)]
    expect(changing([file], given).see().verdict).toBe(verdict)
  })
})

describe.each<[string, Manifest[]]>([
  ['its repository', [gitRepository({fetched: OLD}, {spec: {suspend: true}}), ...unbuilt(OLD)]],
  ['its HelmChart', [git(), chart(OLD, PREVIOUS, HOUR, {spec: {suspend: true}}), release(PREVIOUS, HOUR)]],
  [
    'the release',
    [git(), chart(COMMIT, `${PREVIOUS}+new`, 0), after(release(PREVIOUS, HOUR), editSpec({suspend: true}))]
  ]
])('when %s is suspended', (_name, given) => {
  test.each([
    ['needs a person if the commit changed the chart', TEMPLATE, 'progressing'],
    ['it is left behind if the commit did not', 'src/main.go', 'suspended']
  ])('%s', (_title, file, state) => expect(changing([file], given).see().deployer.state).toBe(state))
})
