import type {Goal, Target} from '../model/goal.js'
import type {ReleaseRequest} from '../model/request.js'
import {repositoryUrlOf, type WorkflowRun} from '../model/workflow-run.js'
import {parseTag, sameVersion} from '../versions/version.js'
import {chartsIn} from './checkout.js'
import {isChartName, parseChart, parseWorkload, type NamedKind} from './names.js'
import type {InputReader} from './reader.js'
import {parseRevision} from './scalars.js'
import {BadValue, quote} from './text.js'

export interface InputSurroundings {
  run: WorkflowRun
  /** The checkout, or empty. */
  workspace: string
  workloadKinds: readonly NamedKind[]
}

/** What is waited for, and the release that it comes from. */
export type TargetsAndRelease = Pick<Goal, 'targets'> & Pick<ReleaseRequest, 'tag' | 'version'>

interface NamedRelease {
  version: string
  tag: string
  chart: string
}

const UNKNOWN_RELEASE: NamedRelease = {version: '', tag: '', chart: ''}
const TAG = /^[\w@][\w@./+-]{0,254}$/
const VERSION_FORMS = 'Write it like 1.2.3, v1.2.3 or my-app-1.2.3.'

export function readTargets(
  read: InputReader,
  surroundings: InputSurroundings,
  hasPullRequest: boolean
): TargetsAndRelease {
  const {run, workloadKinds} = surroundings
  const given = read.value('version', parseVersion, undefined)
  const charts = read.list('charts', parseChart)
  const workloads = read.list('workloads', (entry, shown) => parseWorkload(entry, shown, workloadKinds))
  const revision = read.value('revision', parseRevision, '')
  const repository = repositoryUrlOf(run)
  const objects = workloads.map((ref): Target => ({type: 'object', ref}))

  if (revision !== '') {
    if (given) read.refuse('revision', 'cannot be given with version. Wait for a commit or for a chart version.')
    if (charts.length > 0) read.refuse('revision', 'cannot be given with charts. Wait for a commit or for charts.')
    if (run.repository === '')
      read.refuse('revision', 'needs to know its repository. Give --repository, or set GITHUB_REPOSITORY.')
    return {targets: [{type: 'revision', commit: revision, repository}, ...objects], tag: '', version: ''}
  }
  if (workloads.length > 0 && charts.length === 0) {
    // Ignoring the version would pass workloads that still run the old one.
    if (given) {
      read.refuse('version', 'is not checked on workloads alone. Add the charts that carry it, or remove version.')
    }
    return {targets: objects, tag: '', version: ''}
  }

  const {version, tag, chart} = given
    ? withEventTag(given, run)
    : read.attempt('version', () => releaseOfEvent(run, hasPullRequest), UNKNOWN_RELEASE)
  const named = charts.length > 0
  const names = named ? charts : read.attempt('charts', () => defaultCharts(chart, surroundings), [])
  const chartTargets = names.map((name): Target => ({type: 'chart', name, version, named, repository}))
  return {targets: [...chartTargets, ...objects], tag, version}
}

function releaseOfTag(tag: string): NamedRelease | undefined {
  // Else a branch, a range or two versions would read as one oddly named chart and a version.
  if (!TAG.test(tag) || tag.startsWith('refs/')) return undefined
  const parsed = parseTag(tag.replace(/^V(?=\d)/, 'v'))
  return parsed && {version: parsed.version.replace('_', '+'), chart: parsed.chart, tag}
}

function parseVersion(text: string): NamedRelease {
  const tag = text.replace(/^refs\/tags\//, '')
  const release = releaseOfTag(tag)
  if (release) return release.chart === '' && /^\d/.test(text) ? {...release, tag: ''} : release
  if (/^v?\d+(\.\d+)?$/i.test(tag)) {
    throw new BadValue(
      `${quote(text)} has fewer than three parts. YAML turns an unquoted 1.10 into 1.1, so write all three: 1.10.0.`
    )
  }
  if (text.startsWith('refs/')) {
    throw new BadValue(`${quote(text)} is not a version's tag: was this run started by a branch? ${VERSION_FORMS}`)
  }
  throw new BadValue(`${quote(text)} is not a version. ${VERSION_FORMS}`)
}

/** A bare version says nothing of its tag or chart, but the event may. */
function withEventTag(given: NamedRelease, run: WorkflowRun): NamedRelease {
  const tagged = given.tag === '' ? releaseOfTag(run.tag) : undefined
  return tagged && sameVersion(tagged.version, given.version) ? {...tagged, version: given.version} : given
}

function releaseOfEvent(run: WorkflowRun, hasPullRequest: boolean): NamedRelease {
  if (run.tag !== '') {
    const release = releaseOfTag(run.tag)
    if (release) return release
    throw new BadValue(`is empty, and this run's tag, ${quote(run.tag, 'its name')}, is no version. ${VERSION_FORMS}`)
  }
  if (run.repository !== '' && (run.sha !== '' || hasPullRequest)) return UNKNOWN_RELEASE
  throw new BadValue(`is empty, and there is no tag, commit or pull request to take it from. ${VERSION_FORMS}`)
}

function defaultCharts(chartOfTag: string, {run, workspace}: InputSurroundings): string[] {
  if (isChartName(chartOfTag)) return [chartOfTag]
  const found = workspace === '' ? [] : chartsIn(workspace)
  if (found.length > 0) return found
  const repositoryName = run.repository.split('/')[1] ?? ''
  if (isChartName(repositoryName)) return [repositoryName]
  throw new BadValue('is empty, and no tag, checkout or repository names a chart. Name the charts of the release.')
}
