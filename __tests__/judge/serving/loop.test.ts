// Rule 5 through the real loop, where pods come only with the confirming reads.
import {expect, test} from '@jest/globals'
import type {Manifest} from '../../lab/manifest.js'
import {Rig} from '../../wait/rig.js'
import {on, status} from '../../wait/situations.js'
import {KINDS, NOW, PROBE, restarted, workload} from './parts.js'

function started(objects: Manifest[]): Rig {
  const rig = new Rig(objects, {now: NOW})
  rig.network.weather = () => ({upMs: 50, downMs: 50})
  return rig.start({version: '', charts: '', workloads: `${objects[0].kind}/apps/web`, timeout: '1m'})
}

test.each(KINDS)('the pods of a finished %s cost no round trip', async kind => {
  const {objects, pod} = workload(kind, {container: {}})
  const {afterMs} = await started(workload(kind, {wanted: 0}).objects).end()
  expect(await started([...objects, pod('0', 60)]).end()).toMatchObject({verdict: 'rolled_out', afterMs})
})

test.each(KINDS)('a %s without a probe passes when its ten seconds are over', async kind => {
  const {objects, pod} = workload(kind, {container: {}})
  const {verdict, afterMs} = await started([...objects, pod('0', 4)]).end()
  expect([verdict, Math.floor(afterMs / 1000)]).toEqual(['rolled_out', 6])
})

test.each([
  ['nothing', {readinessProbe: PROBE}, 'rolled_out'],
  ['a failure', {}, 'unverified']
])('pods that the server keeps failing to list, and that can hide %s', async (_title, container, verdict) => {
  const rig = new Rig(workload('Deployment', {container}).objects, {now: NOW})
  rig.network.weather = on('list', 'pods', status(500))
  const result = await rig.start({version: '', charts: '', workloads: 'deploy/apps/web'}).end()
  expect([result.verdict, result.afterMs < 45_000]).toEqual([verdict, true])
})

test('a first look between two crashes does not pass', async () => {
  const {objects, pod} = workload('Deployment')
  const rig = started([...objects, restarted(pod('0', 60), {restarts: 3})])
  await rig.clock.advance(5_000)
  rig.apply([pod('0', 60, {state: 'crash-loop', restarts: 3})])
  expect((await rig.end()).verdict).toBe('timeout')
})
