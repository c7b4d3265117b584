import {expect, test} from '@jest/globals'
import {tellAftermath} from '../../../src/judge/evaluate/aftermath.js'
import type {DeployerJudgement} from '../../../src/judge/api/index.js'
import {leaf, type Node} from '../../../src/judge/evaluate/node.js'

function tell(message: string, children: Node[], state: DeployerJudgement['state'] = 'failed') {
  const release = {live: 'applying', helm: {name: 'web', namespace: 'apps', version: '1.2.0'}} as const
  const about = {source: '', follows: '', runningVersion: '1.1.0', managed: {inventory: []}}
  return tellAftermath({...about, state, message, release}, children)
}

function workload(kind: string, chartVersion: string, state: Node['status']['state'] = 'rolled_out'): Node {
  const ref = {group: kind === 'Rollout' ? 'argoproj.io' : 'apps', kind, namespace: 'apps', name: 'web'}
  return {...leaf(ref, {state, message: '', replicas: {wanted: 1, updated: 1, ready: 1}}), chartVersion}
}

test.each([
  ['that serves it again', [workload('Deployment', '1.1.0')], 'failed', true],
  ['that is not ready yet', [workload('Deployment', '1.1.0', 'progressing')], 'failed', false],
  [
    'beside one that is not',
    [workload('Deployment', '1.1.0'), workload('Deployment', '', 'progressing')],
    'failed',
    false
  ],
  ['that has the new version', [workload('Deployment', '1.2.0')], 'failed', false],
  ['without a label', [workload('Deployment', '')], 'failed', false],
  ['while nothing has failed', [workload('Deployment', '1.1.0')], 'progressing', false]
] as const)('whether the old version is back, by a workload %s', (_title, children, state, isBack) => {
  expect(tell('no', [...children], state).told.message.includes('1.1.0 is back')).toBe(isBack)
})

test.each([
  ['a deadline beside a finished Rollout', 'context deadline exceeded', [workload('Rollout', '1.2.0')], true],
  ['the field, after a rollback', 'Rollout/apps/web: .status.observedGeneration accessor error', [], true],
  ['an unfinished Rollout', 'context deadline exceeded', [workload('Rollout', '1.2.0', 'progressing')], false],
  ['no Rollout', 'context deadline exceeded', [workload('Deployment', '1.2.0')], false],
  ['a hook', 'post-upgrade hooks failed: context deadline exceeded', [workload('Rollout', '1.2.0')], false],
  ['another object', 'timeout waiting for: [Service/apps/web]', [workload('Rollout', '1.2.0')], false]
])("Helm's wait is blamed or not for %s", (_title, message, children, isBlamed) => {
  expect(tell(message, children).told.nextStep?.includes('waitStrategy') ?? false).toBe(isBlamed)
})
