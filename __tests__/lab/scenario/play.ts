import {WANTED} from '../../fixtures/common.js'
import {releasePullRequest} from '../action/events.js'
import {startAction, type ActionOptions, type ActionResult, type ActionRun} from '../action/runner.js'
import {startGitHub, type GitHubServer} from '../github.js'
import {expectDecidedAfter, expectStillWaiting} from './patience.js'
import {applyAll, isAskedToReconcile, type Backend, type Cue, type Names, type Script} from './scenario.js'

export const INSTALLATION = 'lab'

// Only ends a run that has gone wrong, early enough for its log to be shown.
const LAST_RESORT_MS = 120_000

/** One run of the action, with a GitHub of its own in which a pull request has just been released. */
export interface Performance {
  run: ActionRun
  github: GitHubServer
  kubeconfig: string
}

export interface Played extends Omit<Performance, 'run'> {
  result: ActionResult
}

export interface Staging extends Partial<Pick<ActionOptions, 'event' | 'env' | 'node' | 'onOutput'>> {
  /** May point the action elsewhere, such as at a proxy in front of the back end. */
  rewriteKubeconfig?: (kubeconfig: string) => string
}

/** Starts the action on a chart, lets `direct` change the cluster under it, and waits for its end. */
export async function perform(
  {
    chart,
    kubeconfig,
    inputs,
    onGitHub,
    ...staging
  }: Staging & {chart: string; kubeconfig: string} & Pick<Script, 'inputs' | 'onGitHub'>,
  direct: (performance: Performance) => Promise<void>
): Promise<Played> {
  const github = await startGitHub()
  releasePullRequest(github, WANTED)
  onGitHub?.(github)
  const defaults = {installation: INSTALLATION, version: `v${WANTED}`, charts: chart, timeout: `${LAST_RESORT_MS}ms`}
  let run: ActionRun | undefined
  try {
    const given = staging.rewriteKubeconfig?.(kubeconfig) ?? kubeconfig
    run = startAction({...staging, github, inputs: {...defaults, kubeconfig: given, ...inputs}})
    await direct({run, github, kubeconfig})
    const result = await run.finished
    // At the deadline a failed attempt gives the same verdict as one that was noticed at once.
    const {startedAt, finishedAt} = result.document
    if (!inputs?.timeout && Date.parse(finishedAt) - Date.parse(startedAt) >= LAST_RESORT_MS) {
      throw new Error(`The action went on until its timeout. Its log:\n${result.log}`)
    }
    return {result, github, kubeconfig}
  } finally {
    run?.signal('SIGKILL')
    await github.stop()
  }
}

/** Plays the script to its end. Throws if the action ends before the deciding step; checks nothing else. */
export async function play(backend: Backend, names: Names, script: Script, staging: Staging = {}): Promise<Played> {
  const {given, inputs, onGitHub, role, steps = [], decidingStep} = script
  await backend.addNamespace(names.namespace)
  await backend.addNamespace(names.otherNamespace)
  await applyAll(backend, given)
  const kubeconfig = await backend.kubeconfig(role)

  let decidedAt = 0
  const played = await perform({...staging, chart: names.name, kubeconfig, inputs, onGitHub}, async ({run}) => {
    let logLength = 0
    for (const [index, step] of [...steps, ...(decidingStep ? [decidingStep] : [])].entries()) {
      if (step.once) await awaitCue(step.once, run, backend, logLength)
      await expectStillWaiting(run, `before step ${index + 1}`)
      logLength = run.log.length
      if (step === decidingStep) decidedAt = Date.now()
      for (const [number, change] of step.changes.entries()) {
        await backend.apply(change)
        if (step !== decidingStep) await expectStillWaiting(run, `at write ${number + 1} of step ${index + 1}`)
      }
    }
  })
  expectDecidedAfter(decidedAt, played.result)
  return played
}

function awaitCue(cue: Cue, run: ActionRun, backend: Backend, logLength: number): Promise<void> {
  if ('logged' in cue) return run.untilLogged(cue.logged, logLength)
  const isAnnotated = async () => isAskedToReconcile(await backend.read(cue.reconciled), cue.annotation)
  return run.until(`it asked for a reconciliation of the ${cue.reconciled.kind}`, isAnnotated)
}
