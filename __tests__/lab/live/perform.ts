// Plays one live scenario beside the bundle, and makes its recording.
import {setTimeout as sleep} from 'node:timers/promises'
import {passes} from '../../../src/model/verdict.js'
import {startGitHub, type GitHubServer} from '../github.js'
import {reportOf, type Wait} from '../recording/expectation.js'
import {stateAfter, type Recording} from '../recording/recording.js'
import {until} from '../until.js'
import {PATIENCE} from './evidence.js'
import type {Entry} from './journal.js'
import {PLATFORM, type LiveLab} from './lab.js'
import type {LiveScenario, Outcome} from './scenario.js'
import {Stage} from './stage.js'

// Long enough for old pods to go, and for a deployer to finish after an early verdict.
const AFTERMATH_MS = 6_000
const WATCH_LAG_MS = 500

export interface Performed {
  recording: Recording
  wait: Wait
}

/** `onLog` gets the step's log, however it ends. */
export async function perform(lab: LiveLab, scenario: LiveScenario, onLog: (log: string) => void): Promise<Performed> {
  const github = await startGitHub()
  const stage = new Stage(lab, scenario, github)
  const namespace = {apiVersion: 'v1', kind: 'Namespace', metadata: {name: stage.namespace}}
  try {
    await stage.create(namespace)
    const outcome = await scenario.play(stage)
    const wait = await finishedWait(stage, github)
    await sleep(AFTERMATH_MS)
    lab.daemons.check()
    return {wait, recording: await record(lab, scenario, stage, {...outcome, wait, repository: github.repository})}
  } finally {
    stage.start?.step.kill()
    onLog(stage.start?.step.log() ?? '')
    await Promise.all([github.stop(), lab.plane.api.delete(namespace)])
  }
}

async function finishedWait({start}: Stage, github: GitHubServer): Promise<Wait> {
  if (!start) throw new Error('The scenario never started its wait')
  await until('the step to end', start.step.hasEnded, PATIENCE)
  const {document, passed} = await start.step.result()
  const {verdict, reason, finishedAt} = document
  const status = github.statuses.at(-1)?.state
  if (passed !== passes(verdict) || passed !== (status === 'success')) {
    throw new Error(
      `The verdict is ${verdict}, but the step ${passed ? 'passed' : 'failed'} and its status is ${status}`
    )
  }
  const endedAt = Date.parse(finishedAt) - start.at
  return {startedAt: 0, endedAt, verdict, reason, report: reportOf(document), meanwhile: start.step.log()}
}

async function record(
  lab: LiveLab,
  {needs}: LiveScenario,
  stage: Stage,
  {outcome, evidence, wait, repository}: Outcome & {wait: Wait; repository: string}
): Promise<Recording> {
  const start = stage.start!
  const lastVersion = await lab.journal.newestVersion()
  await sleep(WATCH_LAG_MS)
  const refuted = evidence.find(({stillHolds}) => stillHolds?.() === false)
  if (refuted) throw new Error(`The scenario did not do what it says: "${refuted.what}" did not hold`)

  const entries = lab.journal.inOrder(stage.namespace).filter(({object}) => object.kind !== 'Secret')
  const before = entries.filter(({version}) => version <= start.version)
  const changes = entries.filter(({version}) => version > start.version && version <= lastVersion)
  const timed = <T extends {at: number}>(items: readonly T[]) => items.map(item => ({...item, at: item.at - start.at}))
  const pointAfter = (entry: Entry) => changes.filter(({version}) => version <= entry.version).length
  return {
    versions: Object.fromEntries([...PLATFORM, ...needs].map(name => [name, lab.versions[name]!])),
    kinds: lab.kinds,
    startedAt: start.at,
    inputs: start.inputs,
    objects: stateAfter([], before),
    changes: timed(changes).map(({at, object, removed}) => ({at: Math.max(at, 0), object, removed})),
    repository,
    commits: timed(stage.publish.commits),
    published: timed(stage.publish.published),
    containers: timed(lab.witness.reportsIn(stage.namespace)),
    truth: {
      outcome,
      at: Math.max(...evidence.map(({moment}) => moment.at)) - start.at,
      evidence: evidence.map(({what}) => what)
    },
    unknowable: stage.unknowable.map(({why, from, to}) => ({
      from: from ? pointAfter(from) : 0,
      to: to ? pointAfter(to) : changes.length + 1,
      why
    })),
    live: {at: wait.endedAt, verdict: wait.verdict, reason: wait.reason}
  }
}
