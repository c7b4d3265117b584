import {describe, expect, test} from '@jest/globals'
import {rollout, rolloutReplicaSet} from '../../fixtures/argo-rollouts.js'
import {canary, primary, target} from '../../fixtures/flagger.js'
import {pod} from '../../fixtures/pods.js'
import {replicaSet} from '../../fixtures/workloads.js'
import {ago, restarted, secondsToGreen, waitingFor} from './parts.js'

const UNPROBED = {spec: {template: {spec: {containers: [{name: 'main', image: 'registry.example.com/web:1.2.0'}]}}}}
const serving = primary({}, UNPROBED)

describe.each([
  ['Rollout', [rollout()], rolloutReplicaSet(rollout())],
  ['Canary', [canary('Succeeded'), target({}, UNPROBED), serving], replicaSet(serving)]
])('a %s that says it is done', (_kind, objects, set) => {
  const aged = (seconds: number) => pod(set, {since: ago(seconds)})

  test.each([
    ['costs no wait when its pod has been up', aged(60), 0],
    ['waits for a container without a probe', aged(3), 7],
    ['waits for a pod that may be between two crashes', restarted(aged(60), {restarts: 2, ran: 20}), 30],
    ['holds while its pod is no longer ready', pod(set, {since: ago(60), state: 'unready'}), Infinity]
  ])('%s', (_title, itsPod, seconds) => {
    expect(secondsToGreen(waitingFor([...objects, set, itsPod]), 40)).toBe(seconds)
  })

  test('is unverified when it has no probe and its pods may not be read', () => {
    const wait = waitingFor([...objects, set]).cannotRead('forbidden', 'Pod')
    expect(wait.see().verdict).toBe('unverified')
  })
})
