import {describe, expect, test} from '@jest/globals'
import type {WorkloadNode} from '../../src/model/tree.js'
import {renderComment, renderSummary} from '../../src/report/page/page.js'
import {at, deployer, document, named, PAGE, pending} from '../fixtures/documents.js'
import {abortedRollout, pausedRollout} from '../fixtures/documents-rollouts.js'
import {canary} from '../fixtures/documents-samples.js'
import {openTables, pageText} from './read-page.js'

const ofWorkloads = (...workloads: WorkloadNode[]) =>
  renderSummary([document({deployments: [deployer({children: workloads})]})], PAGE)

describe('a canary', () => {
  test('shows its steps as a timeline', () => {
    expect(openTables(renderSummary([canary], PAGE))[1]!.map(([step, state]) => `${step}: ${state}`)).toEqual([
      '✅ 1. plugin acme/warm-up: done',
      '⏭️ 2. plugin acme/announce: skipped',
      '✅ 3. set weight 20%: done',
      '❌ 4. experiment: aborted here',
      '⚪ 5. pause 5m: to come',
      '⚪ 6. set weight 100%: to come'
    ])
  })

  test('shows every field of its status, its experiment and its plugins', () => {
    const leaves = (value: any): string[] =>
      typeof value === 'object' ? Object.values(value).flatMap(leaves) : [String(value)]
    const text = pageText(renderSummary([canary], PAGE))
    const values = leaves([abortedRollout.canary, abortedRollout.experiment, abortedRollout.progressive!.failedMetrics])
    const asShown = values.filter(value => value !== 'true').map(value => /T(.{8})\.000Z$/.exec(value)?.[1] ?? value)
    expect(asShown.filter(value => !text.includes(value))).toEqual([])
    expect(text).toContain('20% canary, 75% stable, 5% api-trial (verified by the router)')
    expect(text).toContain('11 of 14 available, 12 ready, 13 updated')
    expect(text).toContain('the plugin is disabled')
  })

  test.each([
    [false, 'not yet verified by the router'],
    [undefined, 'the router cannot verify them']
  ])('with verified %s says "%s"', (verified, words) => {
    const weights = {...abortedRollout.canary!.weights!, verified}
    expect(pageText(ofWorkloads({...abortedRollout, canary: {weights}}))).toContain(words)
  })

  test.each([
    ['Run', 'progressing', 'Run: Error, being retried: refused'],
    ['Run', 'failed', 'Run: Error: refused'],
    ['Abort', 'progressing', 'Abort: Error: refused']
  ] as const)("says whether a plugin's %s error is retried on a Rollout that is %s", (operation, state, words) => {
    const plugin = {
      index: 9,
      name: 'acme/drain',
      operation,
      phase: 'Error',
      message: 'refused',
      status: {token: 'private'}
    }
    const text = pageText(ofWorkloads({...pausedRollout, state, canary: {stepPluginStatuses: [plugin]}}))
    expect(text).toContain(`Plugin of step 10: acme/drain ${words}`)
    expect(text).not.toContain('private')
  })

  test.each([
    [at(245), 'paused until 14:04:05 UTC, 45s left'],
    [at(100), 'due to resume'],
    ['', 'paused until a person moves it on']
  ])('tells a pause that ends at "%s"', (endsAt, words) => {
    const rollout = {
      ...pausedRollout,
      progressive: {...pausedRollout.progressive!, pause: {reason: 'CanaryPauseStep', endsAt}}
    }
    expect(pageText(renderComment([pending({deployments: [named(rollout)]})], PAGE))).toContain(words)
  })
})
