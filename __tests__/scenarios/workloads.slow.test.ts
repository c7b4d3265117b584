import {expect, test} from '@jest/globals'
import {embeddedBackend} from '../lab/scenario/embedded-backend.js'
import {play} from '../lab/scenario/play.js'
import {freshNames} from '../lab/scenario/scenario.js'
import {expectEnding, SCENARIO_TIMEOUT_MS, testOnEmbedded} from '../lab/scenario/verify.js'
import {WORKLOAD_SCENARIOS} from './workloads-scenarios.js'

testOnEmbedded(WORKLOAD_SCENARIOS)

test.concurrent(
  'refuses an unknown kind in workloads, listing the known ones, before it asks the cluster anything',
  async () => {
    const backend = await embeddedBackend()
    const script = {given: [], inputs: {workloads: 'CronJob/apps/nightly'}, verdict: 'usage' as const}
    const {result} = await play(backend, freshNames(), script).finally(backend.stop)
    expectEnding(result, 'usage')
    expect(result.document.reason).toMatch(/^workloads: .*CronJob.*Deployment, StatefulSet, DaemonSet, Job, Rollout/)
    expect(backend.cluster.api.requests).toEqual([])
  },
  SCENARIO_TIMEOUT_MS
)
