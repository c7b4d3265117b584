import {describe, expect, test} from '@jest/globals'
import {COMMIT, LATER, OLD} from '../../../fixtures/commits.js'
import {condition, PREVIOUS, WANTED} from '../../../fixtures/common.js'
import {generatedHelmChart, helmChart, helmRelease, helmRepository} from '../../../fixtures/flux.js'
import {apply, gitRepository, kustomization} from '../../../fixtures/kustomization.js'
import {after, editSpec} from '../../../fixtures/story.js'
import {waitingForCommit} from '../../../judge/revision.js'
import {MINUTE, naming} from '../../../judge/waiting.js'
import type {Manifest} from '../../../lab/manifest.js'
import {GREEN, isSuspended, testCases, waits} from '../../outcome.js'
import {writtenAgo} from '../written.js'
import {digest, oci, patch, ran, release, revision, SUSPEND} from './parts.js'

const suspend = editSpec({suspend: true})
const newValues = editSpec({values: {a: 1}})
const PIN = {ref: {tag: WANTED}}
const PAUSE = {onPause: 'succeed'} as const
const PAUSED = {verdict: 'paused', reason: expect.stringContaining('suspended')}
const PASSES = {verdict: 'rolled_out'}
const pushedAgain = revision(`${WANTED}@${digest('again')}`)

// prettier-ignore
describe('a suspended copy, when a version is awaited', () => testCases([
  ['needs a person if it is pinned to it', [oci(WANTED, PIN), release(ran(PREVIOUS), suspend)], waits(/suspended, with a change/, /flux resume helmrelease/)],
  ['which on-pause decides', [oci(WANTED, PIN), release(ran(PREVIOUS), suspend)], PAUSED, PAUSE],
  ['also if its source is what is suspended', [oci(PREVIOUS, PIN, SUSPEND), release(ran(PREVIOUS))], waits(/suspended, with a change/, /flux resume source oci/)],
  ['also by spec.chart', [helmRepository(), after(helmRelease({template: {version: PREVIOUS}}), ran(PREVIOUS), editSpec({suspend: true, chart: {spec: {version: WANTED}}}))], PAUSED, PAUSE],
  ['also if the pinned tag has another build', [oci(WANTED, PIN, pushedAgain), release(ran(WANTED), suspend)], PAUSED, PAUSE],
  ['is left behind by a range', [oci(), release(ran(PREVIOUS), suspend)], isSuspended(/^is suspended$/)],
  ['passes if it runs the version', [oci(WANTED, PIN), release(ran(WANTED), suspend)], PASSES],
  ['whatever build its range has found since', [oci(WANTED, {}, pushedAgain), release(ran(WANTED), suspend)], PASSES]
]))

describe('a suspended release that is judged by its own spec', () => {
  const named = {...naming(release()), ...PAUSE}
  const observed = patch({status: {observedGeneration: 3}})
  const suspendedSource = (generation: number) =>
    oci(WANTED, {generation, observedGeneration: 1}, {...SUSPEND, status: {observedGeneration: generation}})

  // prettier-ignore
  testCases([
    ['passes if suspending was its only edit', [oci(), release(ran(WANTED), suspend)], PASSES, named],
    ['needs a person after another', [oci(), release(ran(WANTED), suspend, newValues, observed)], PAUSED, named],
    ['or after one that came just before', [oci(), release(ran(WANTED), newValues, suspend)], PAUSED, named],
    ['however old that is', [oci(), writtenAgo(600 * MINUTE, release(ran(WANTED), suspend, newValues))], PAUSED, named],
    ['passes if its source was only suspended', [suspendedSource(2), release(ran(WANTED))], PASSES, named],
    ['needs a person if that was edited too', [suspendedSource(3), release(ran(WANTED))], PAUSED, named]
  ])
})

describe('a suspended release that a commit applies', () => {
  const root = (commit: string) => after(kustomization(), apply(commit, [release()]))
  const git = (fetched = COMMIT, age = MINUTE) => gitRepository({fetched, fetchedAt: Date.now() - age})
  const edited = release(ran(WANTED), suspend, newValues)
  const source = after(oci(), suspend, editSpec({interval: '1h'}))

  test.each<[string, Manifest[], string]>([
    ['is left behind with an earlier edit', [git(), oci(), writtenAgo(3 * MINUTE, edited)], 'rolled_out'],
    ['or an earlier edit of its source', [git(), writtenAgo(3 * MINUTE, source), release(ran(WANTED))], 'rolled_out'],
    ["needs a person for the commit's edit", [git(), oci(), writtenAgo(0, edited)], 'paused'],
    ['also in a rerun', [git(COMMIT, 90 * MINUTE), oci(), writtenAgo(89 * MINUTE, edited)], 'paused'],
    ['also of its source', [git(), writtenAgo(0, source), release(ran(WANTED))], 'paused']
  ])('%s', (_title, given, verdict) => {
    expect(waitingForCommit([root(COMMIT), ...given], PAUSE).see().verdict).toBe(verdict)
  })

  test.each([
    [2 * MINUTE, 'paused'],
    [600 * MINUTE, 'rolled_out']
  ])('under a later commit, with an edit %i ms ago, is %s', (age, verdict) => {
    const given = [git(LATER), root(LATER), oci(), writtenAgo(age, edited)]
    expect(waitingForCommit(given, PAUSE).see().verdict).toBe(verdict)
  })

  test.each([
    ['only suspends it', {suspend: true}, 'rolled_out'],
    ['suspends it and changes its values at once', {suspend: true, values: {a: 1}}, 'paused']
  ])('when the commit is seen to arrive, and %s', (_title, spec, verdict) => {
    const before = release(ran(WANTED))
    const waiting = waitingForCommit([git(OLD), root(OLD), oci(), before], PAUSE)
    waiting.see()
    expect(waiting.see(git(), root(COMMIT), writtenAgo(0, after(before, editSpec(spec)))).verdict).toBe(verdict)
  })
})

describe("a suspended release of a chart in the commit's repository", () => {
  const judged = (built: string, ...edits: (typeof suspend)[]) => {
    const repository = gitRepository()
    const object = after(helmRelease({template: {repository}}), ran('1.2.0+aaaaaaaaaaaa'), suspend, ...edits)
    const chart = generatedHelmChart(
      object,
      {fetched: built},
      {spec: {reconcileStrategy: 'Revision'}, status: {observedSourceArtifactRevision: `main@sha1:${COMMIT}`}}
    )
    return waitingForCommit([repository, chart, object], PAUSE).see().verdict
  }
  const OF_COMMIT = `1.2.0+${COMMIT.slice(0, 12)}`

  test("is left behind if it lacks the commit's build", () => expect(judged(OF_COMMIT)).toBe('not_applicable'))
  test('needs a person if it has a new spec', () => expect(judged(OF_COMMIT, newValues)).toBe('paused'))
})

describe('a source that has stalled, and keeps its artifact', () => {
  const stalledAt = (observedGeneration: number, more: object = {}) => {
    const conditions = [
      condition('Stalled', true, 'InvalidChartReference'),
      condition('Ready', false, 'InvalidChartReference', 'no such version')
    ]
    const chart = helmChart(
      {generation: 2},
      {...more, status: {conditions: conditions.map(each => ({...each, observedGeneration}))}}
    )
    return [helmRepository(), chart, after(helmRelease({source: chart}), ran(WANTED))]
  }

  // prettier-ignore
  testCases([
    ['holds the wait', stalledAt(2), waits(/HelmChart.*is failing.*no such version/)],
    ['not if that was on an earlier spec', stalledAt(1), GREEN],
    ['not if it is suspended', stalledAt(2, SUSPEND), GREEN]
  ])
})
