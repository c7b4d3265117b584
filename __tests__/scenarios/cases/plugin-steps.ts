// A Rollout that belongs to no Helm release, followed through `workloads`: plugin, pause, plugin, weight.
import assert from 'node:assert/strict'
import {MIGRATE, PRIVATE, searchRolloutIn, WARM} from '../../fixtures/argo-rollouts-timelines.js'
import {rolloutReplicaSet} from '../../fixtures/argo-rollouts.js'
import type {ActionResult} from '../../lab/action/runner.js'
import type {Scenario, Script} from '../../lab/scenario/scenario.js'
import {onlyWorkload, stepsOf, waitingFor} from './progressive-parts.js'

function update(
  title: string,
  timeline: 'userAbort' | 'deadline',
  verdict: Script['verdict'],
  check: (result: ActionResult) => void
): Scenario {
  return {
    title,
    script({namespace}) {
      const {states, timelines} = searchRolloutIn(namespace)
      const [applied, ...later] = timelines[timeline]
      const last = later.pop()!
      const cues = new Map([
        [states.migrated, MIGRATE],
        [states.resumed, 'resumes by itself'],
        [states.warmed, '40% warm']
      ])
      return {
        given: [states.previous, rolloutReplicaSet(states.previous), applied],
        inputs: waitingFor(applied),
        steps: [
          {once: {logged: 'has not seen the new spec'}, changes: [rolloutReplicaSet(states.migrating)]},
          ...later.map(state => ({once: cues.has(state) ? {logged: cues.get(state)!} : undefined, changes: [state]}))
        ],
        decidingStep: {changes: [last]},
        verdict,
        check(result) {
          assert.doesNotMatch(JSON.stringify([result.log, result.summary, result.outputs]), new RegExp(PRIVATE))
          assert.match(result.summary, new RegExp(WARM))
          assert.deepEqual(result.document.warnings, [])
          check(result)
        }
      }
    }
  }
}

function pluginCalls(result: ActionResult): string[] {
  const entries = onlyWorkload(result).canary?.stepPluginStatuses ?? []
  return entries.map(({index, operation, phase}) => `${index} ${operation} ${phase}`)
}

export const PLUGIN_STEPS: Scenario[] = [
  update('a person aborts a canary while a plugin runs', 'userAbort', 'rollout_failed', result => {
    assert.equal(stepsOf(result), 'done done aborted to_come')
    assert.deepEqual(pluginCalls(result).slice(1), ['2 Run Running', '2 Abort Successful', '0 Abort Successful'])
    assert.match(result.summary, /kubectl argo rollouts retry rollout search/)
  }),
  update('a step plugin outlasts the progress deadline', 'deadline', 'rollout_failed', result => {
    assert.match(onlyWorkload(result).message, /ProgressDeadlineExceeded/)
    assert.equal(stepsOf(result), 'done done current to_come')
  }),
  {
    title: 'the first apply of a Rollout skips its steps',
    script({namespace}) {
      const [created, starting, ready] = searchRolloutIn(namespace).timelines.firstApply
      return {
        given: [created],
        inputs: waitingFor(created),
        steps: [{once: {logged: 'has seen it yet'}, changes: [rolloutReplicaSet(ready), starting]}],
        decidingStep: {once: {logged: '0 of 1 updated pods available'}, changes: [ready]},
        verdict: 'rolled_out',
        check: result => assert.equal(stepsOf(result), 'skipped skipped skipped skipped')
      }
    }
  }
]
