import {describe, expect, test} from '@jest/globals'
import {job} from '../../fixtures/workloads.js'
import {timestamp} from '../../lab/manifest.js'
import {FakeCluster} from '../fake-view.js'
import {MINUTE} from '../waiting.js'
import {APPLYING, shipped, shipper, SINCE, waitingFor} from './shipper.js'

describe.each([0, 3 * MINUTE, -3 * MINUTE])('on a workload cluster whose clock is %d ms ahead', aheadMs => {
  function withJobFailedAt(time: number) {
    const conditions = [{type: 'Failed', status: 'True', lastTransitionTime: timestamp(time + aheadMs)}]
    const far = Object.assign(new FakeCluster([shipped(job({name: 'migrate'}, {status: {conditions}}))]), {aheadMs})
    const wait = waitingFor([shipper({remote: 'far'})], {remoteClusters: true})
    wait.cluster.remotes.far = far
    return {wait, far}
  }

  test.each([
    ['since the release began fails it', MINUTE, 'rollout_failed'],
    ['before is left over', -MINUTE, 'rolled_out']
  ])('a Job that failed %s', (_title, afterMs, verdict) => {
    expect(withJobFailedAt(SINCE + afterMs).wait.see().verdict).toBe(verdict)
  })

  test('a better reading of that clock makes no new attempt of the release', () => {
    const {wait, far} = withJobFailedAt(SINCE + MINUTE)
    wait.see(shipper({...APPLYING, remote: 'far'}))
    Object.assign(far, {objects: [], aheadMs: aheadMs + 1_000})
    wait.see()
    expect(wait.see(shipper({remote: 'far'})).verdict).toBe('rollout_failed')
  })
})
