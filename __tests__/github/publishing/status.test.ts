import {expect, test} from '@jest/globals'
import type {Verdict} from '../../../src/model/verdict.js'
import {document, pending} from '../../fixtures/documents.js'
import {CONTEXT, HEAD, MERGE, repository, RUN_URL} from '../harness.js'

const STATES: Record<Verdict, string> = {
  rolled_out: 'success',
  paused: 'success',
  rollout_failed: 'failure',
  ci_failed: 'failure',
  timeout: 'failure',
  no_release: 'failure',
  not_applicable: 'failure',
  unverified: 'error',
  usage: 'error',
  auth_required: 'error',
  remote_error: 'error',
  cancelled: 'error'
}

test.each(Object.entries(STATES) as [Verdict, string][])('%s is pending, then %s', async (verdict, state) => {
  const {hub, step} = repository()
  const job = step()
  await job.update(pending())
  await job.update(pending({reason: 'a change'}))
  await job.finish(document({verdict}))
  for (const sha of [MERGE, HEAD]) {
    expect(hub.statuses.filter(status => status.sha === sha)).toMatchObject([
      {
        context: CONTEXT,
        state: 'pending',
        description: 'Waiting for 1.2.0 to roll out',
        targetUrl: expect.stringContaining(`${RUN_URL}#`)
      },
      {context: CONTEXT, state, description: verdict}
    ])
  }
})

test("an installation's status is settled as soon as it ends, once, and whatever the others do", async () => {
  const {hub, step} = repository()
  const job = step({installations: ['prod', 'staging']})
  const failed = document({installation: 'prod', verdict: 'rollout_failed'})
  await job.update(pending({installation: 'prod'}), pending({installation: 'staging'}))
  await job.update(failed, pending({installation: 'staging'}))
  expect(hub.statesOn(MERGE)).toEqual({'rollout/prod/shop': 'failure', 'rollout/staging/shop': 'pending'})
  await job.finish(failed, document({installation: 'staging'}))
  expect(hub.statesOn(MERGE)).toEqual({'rollout/prod/shop': 'failure', 'rollout/staging/shop': 'success'})
  expect(hub.statuses).toHaveLength(8)
})

test('an installation that is missing from the final documents is not left pending', async () => {
  const {hub, step} = repository()
  const job = step()
  await job.update(pending(), pending({installation: 'lost'}))
  await job.finish(document())
  expect(hub.statesOn(MERGE)).toEqual({[CONTEXT]: 'success', 'rollout/lost/shop': 'error'})
})

test('fits any headline to a description, and needs no link', async () => {
  const {hub, step} = repository()
  await step({run: {url: ''}, render: {headline: () => `🚀 out\nnow ${'x'.repeat(200)}`}}).finish(document())
  expect(hub.statuses[0].description).toBe(`out now ${'x'.repeat(131)}…`)
})

test('keeps contexts distinct that GitHub would refuse or confuse', async () => {
  const {hub, step} = repository()
  const installations = ['prod', 'Prod', 'a🚀', 'a🛸', `${'x'.repeat(300)}1`, `${'x'.repeat(300)}2`]
  await step({installations}).finish(...installations.map(installation => document({installation})))
  expect(hub.latestStatuses(MERGE)).toHaveLength(installations.length)
})

test('a fleet of fifty is announced within the limit of 80 writes a minute', async () => {
  const {hub, step, clock} = repository()
  const installations = Array.from({length: 50}, (_, index) => `cluster-${index}`)
  await step({installations}).update(...installations.map(installation => pending({installation})))
  expect(hub.comments).toHaveLength(1)
  await clock.advance(120_000)
  expect(hub.writes.map(({status}) => status)).toEqual(Array(101).fill(201))
})
