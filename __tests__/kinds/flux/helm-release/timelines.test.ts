// Every timeline, write by write: never green before Helm is done, and never red before Flux has given up.
import {describe, expect, test} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../../fixtures/common.js'
import {generatedHelmChart, helmRelease, helmRepository} from '../../../fixtures/flux.js'
import * as flux from '../../../fixtures/helm-controller.js'
import {after, editSpec, inTurn, Story, type Move} from '../../../fixtures/story.js'
import {mergePatch, type Manifest} from '../../../lab/manifest.js'
import {clusterOf, look} from '../../outcome.js'
import {failing, oci, ran, retries, rolledBack} from './parts.js'

const {attempt, awaitRetry, beginRun, endRun, fail, finishTests, helmSucceeds, rollBack, stall, uninstall} = flux

interface Timeline {
  spec?: object
  /** By default, 1.1.0 runs. */
  past?: Move[]
  /** After each of these writes the wait has to go on. */
  open: Move[]
  /** These decide it. From the first verdict on, it has to stay the same. */
  closing: Move[]
  verdict: string
}

const start = attempt(WANTED)
const good = {closing: [helmSucceeds(), endRun(), beginRun(), endRun()], verdict: 'rolled_out'}
const bad = (...closing: Move[]) => ({closing: [...closing, stall()], verdict: 'rollout_failed'})
const retried = inTurn(rolledBack(), awaitRetry())
const testing = {spec: {test: {enable: true}}, past: [ran(PREVIOUS), finishTests(true)], open: [start, helmSucceeds()]}
const installRetries = {install: {remediation: {retries: 1}}}

// Recordings show these for today's Flux, so they are played only for what the live lab does not run.
// prettier-ignore
const RECORDED: Record<string, Timeline> = {
  'a first install': {past: [], open: [start], ...good},
  'an upgrade': {open: [start], ...good},
  'an upgrade after a dependency': {open: [flux.failPrerequisite('DependencyNotReady', 'db'), start], ...good},
  'an upgrade after an earlier failure': {past: [ran(PREVIOUS), failing('1.1.9'), stall()], open: [start], ...good},
  'new values': {past: [ran(WANTED), editSpec({values: {a: 1}})], open: [start], ...good},
  'a retry that succeeds': {spec: retries(2), open: [retried, retried, start], ...good},
  'tests that pass': {...testing, closing: [finishTests(true), endRun()], verdict: 'rolled_out'},
  'tests that fail': {...testing, ...bad(finishTests(false))},
  'a failed upgrade': {open: [start], ...bad(fail())},
  'retries that run out': {spec: retries(1), open: [retried, start], ...bad(fail(), rollBack())},
  'install retries that run out': {spec: installRetries, past: [], open: [failing(), uninstall(), awaitRetry(), start], ...bad(fail())}
}

// prettier-ignore
const UNRECORDED: Record<string, Timeline> = {
  'an upgrade after an earlier rollback': {past: [ran(PREVIOUS), rolledBack('1.1.9'), stall()], open: [start], ...good},
  'a way back from the next major': {past: [ran('2.0.0')], open: [start], ...good},
  'a way back over a failed upgrade': {past: [ran(WANTED), failing('1.3.0'), stall()], open: [start], ...good},
  'new values after a failure': {past: [ran(PREVIOUS), failing(), stall(), editSpec({values: {a: 1}})], open: [start], ...good},
  'template errors that pass': {open: [start, flux.failBeforeStorage(), start, flux.failBeforeStorage(), start], ...good},
  'an install tried again': {spec: installRetries, past: [], open: [failing(), uninstall(), awaitRetry(), start], ...good},
  'a failed install': {past: [], open: [start], ...bad(fail())},
  'failed new values': {past: [ran(WANTED), editSpec({values: {a: 1}})], open: [start], ...bad(fail(), rollBack())}
}

const ALL = {...RECORDED, ...UNRECORDED}
const template = {version: '1.x'}
const withChart = (release: Manifest) => [helmRepository(), generatedHelmChart(release)]
const whole = (state: Manifest) => state
const withoutGenerations = (state: Manifest) => {
  const conditions = state.status.conditions?.map((each: object) => ({...each, observedGeneration: undefined}))
  return mergePatch(state, {status: {lastAttemptedReleaseAction: null, conditions}})
}

describe.each([
  ['Flux 2.2', {flux: '2.2', template}, withChart, whole, ALL],
  ['current Flux with spec.chart', {template}, withChart, whole, UNRECORDED],
  ['current Flux with an OCIRepository', {}, () => [oci()], whole, UNRECORDED],
  ['conditions without generations', {}, () => [oci()], withoutGenerations, ALL]
] as const)('%s', (_title, options, sources, shown, timelines) => {
  test.each(Object.entries(timelines))('%s', (_name, {spec, past = [ran(PREVIOUS)], open, closing, verdict}) => {
    const story = new Story(after(helmRelease(options, {spec}), ...past))
    const cluster = clusterOf([])
    // Each state lasts long enough for every short grace period to pass.
    const verdictAt = (state: Manifest) => {
      cluster.objects = [...sources(state), shown(state)]
      look(cluster)
      cluster.now += 3_000
      return look(cluster).verdict
    }

    const before = [story.current, ...story.play(...open)].map(verdictAt)
    expect(before).toEqual(before.map(() => 'pending'))
    const deciding = story.play(...closing).map(verdictAt)
    expect(deciding.join()).toMatch(new RegExp(`^(pending,)*(${verdict},)*${verdict}$`))
  })
})
