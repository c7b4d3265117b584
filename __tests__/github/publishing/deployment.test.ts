import {expect, test} from '@jest/globals'
import {document, pending} from '../../fixtures/documents.js'
import {MERGE, repository, RUN_URL} from '../harness.js'

const STAGING = {reporting: {environment: 'staging'}}
const histories = (hub: ReturnType<typeof repository>['hub']) =>
  hub.deployments.map(({statuses}) => statuses.map(({state}) => state).join(' '))

test('records the released commit once the release exists, beside a pending status', async () => {
  const {hub, step} = repository()
  const job = step(STAGING)
  await job.update(pending({phase: 'release'}))
  expect(hub.deployments).toEqual([])
  await job.update(pending())
  await job.finish(document())
  expect(hub.deployments).toMatchObject([
    {
      sha: MERGE,
      environment: 'staging',
      description: 'shop on gazelle',
      payload: {version: '1.2.0', installations: ['gazelle']},
      statuses: [{state: 'in_progress'}, {state: 'success', logUrl: RUN_URL}]
    }
  ])
})

test('a fleet is one deployment with the worst verdict', async () => {
  const {hub, step} = repository()
  const job = step(STAGING)
  await job.update(document(), pending({installation: 'prod'}))
  await job.finish(document(), document({installation: 'prod', verdict: 'timeout'}))
  expect(histories(hub)).toEqual(['in_progress failure'])
})

test('records nothing when there was no release', async () => {
  const {hub, step} = repository()
  const release = {...document().release, verdict: 'ci_failed' as const}
  await step(STAGING).finish(document({verdict: 'ci_failed', release}))
  expect(hub.deployments).toEqual([])
})

test("a success retires the step's earlier deployment, and no other step's", async () => {
  const {hub, step} = repository()
  await step(STAGING).finish(document())
  await step(STAGING).finish(document({installation: 'other'}))
  await step(STAGING).finish(document({verdict: 'rollout_failed'}))
  expect(histories(hub)).toEqual(['success', 'success', 'failure'])
  await step(STAGING).finish(document())
  expect(histories(hub)).toEqual(['success inactive', 'success', 'failure', 'success'])
})

test('a creation whose answer was lost is not repeated', async () => {
  const {hub, step} = repository()
  hub.misbehave({on: /^POST .*deployments$/, status: 502, applied: true, times: 1})
  await step(STAGING).finish(document())
  expect(histories(hub)).toEqual(['success'])
})
