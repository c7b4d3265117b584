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

const inRun = (runId: number) => ({...STAGING, run: {runId}})

test.each([
  ['the rerun of an older run', 1, {}],
  ['a new run that finds a later version', 3, {superseded: true}]
])('%s neither retires the live deployment nor takes its place', async (_title, runId, ending) => {
  const {hub, step} = repository()
  await step(inRun(2)).finish(document())
  await step(inRun(runId)).finish(document(ending))
  expect(histories(hub)).toEqual(['success', 'inactive'])
})

test.each([
  ['an older run', 1, {}],
  ['a run that found a later version', 3, {superseded: true}]
])('nor does the post step of %s', async (_title, runId, ending) => {
  const {hub, step} = repository()
  await step(inRun(2)).finish(document())
  const job = step(inRun(runId))
  await job.update(pending())
  const endOutage = hub.misbehave({status: 503})
  await job.finish(document(ending))
  endOutage()
  await job.post()
  expect(histories(hub)).toEqual(['success', 'in_progress inactive'])
})

test('a later version on one installation keeps the whole fleet from becoming live', async () => {
  const {hub, step} = repository()
  await step(STAGING).finish(document(), document({installation: 'prod', superseded: true}))
  expect(histories(hub)).toEqual(['inactive'])
})

test('an older run becomes live where the newer one failed, until that is rerun', async () => {
  const {hub, step} = repository()
  await step(inRun(2)).finish(document({verdict: 'rollout_failed'}))
  await step(inRun(1)).finish(document())
  expect(histories(hub)).toEqual(['failure', 'success'])
  await step(inRun(2)).finish(document())
  expect(histories(hub)).toEqual(['failure', 'success inactive', 'success'])
})

test("a newer run retires an older one's deployment that was made after its own", async () => {
  const {hub, step} = repository()
  const newer = step(inRun(2))
  await newer.update(pending())
  await step(inRun(1)).finish(document())
  await newer.finish(document())
  expect(histories(hub)).toEqual(['in_progress success', 'success inactive'])
})
