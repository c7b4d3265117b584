// What a long wait costs, on a quiet cluster and on a busy one.
import {setTimeout as pause} from 'node:timers/promises'
import {startFaultProxy} from '../__tests__/lab/fault-proxy.js'
import {fluxKinds} from '../__tests__/lab/kinds.js'
import {embeddedBackend} from '../__tests__/lab/scenario/embedded-backend.js'
import {action, usageOf} from './contenders.js'
import {ms, type Benchmark} from './figures.js'
import {addCrowd, bystander, kubeconfigFor, noticeTime, onRealPlane, SETTLE_MS, stageUpgrade} from './stage.js'

const QUIET_CROWD = 200
const QUIET_MS = 120_000
const RELIST_EVERY_MS = 30_000

const BUSY_CROWD = 2000
const EVENTS_A_SECOND = 1000
const HEAP_SAMPLES = 20
// Caches and compiled code settle within this.
const FLAT_HEAP_BYTES = 2e6

export const quiet: Benchmark = () =>
  onRealPlane(async backend => {
    const {plane} = backend
    await addCrowd(backend, QUIET_CROWD - 1)
    const staged = await stageUpgrade(backend)
    const proxy = await startFaultProxy({url: plane.url, ca: plane.authority.cert})
    const run = action(kubeconfigFor(plane, {server: proxy.url, ca: proxy.ca}), {charts: staged.name})
    await run.untilSaid('HelmRelease')
    await pause(2 * SETTLE_MS)

    const bytesOf = (requests: typeof proxy.log) => requests.reduce((sum, {bytes}) => sum + bytes, 0)
    const before = {requests: proxy.log.length, bytes: bytesOf(proxy.log)}
    const relisting = (bytesOf(proxy.log.filter(({kind}) => kind === 'list')) * QUIET_MS) / RELIST_EVERY_MS
    await pause(QUIET_MS)
    const made = proxy.log.slice(before.requests)
    const others = made.filter(({kind}) => kind !== 'watch').length
    const kb = (bytes: number) => `${(bytes / 1000).toFixed(1)} KB`
    const measured =
      `${made.length - others} watch renewals and ${others} other requests; ${kb(bytesOf(proxy.log) - before.bytes)}; ` +
      `re-listing every 30 s ${kb(relisting)}`
    await noticeTime(run, staged.decide, 0)
    await proxy.close()
    return [{work: 'Two quiet minutes among 200 releases', measured, target: 'only renewals', met: others === 0}]
  })

export const storm: Benchmark = async ({minutes}) => {
  const backend = await embeddedBackend({crds: fluxKinds()})
  await addCrowd(backend, BUSY_CROWD)
  const staged = await stageUpgrade(backend)
  const lengthMs = minutes * 60_000
  const inputs = {charts: staged.name, timeout: `${minutes + 5}m`}
  const run = action(backend.cluster.kubeconfig(), inputs, {everyMs: lengthMs / HEAP_SAMPLES})
  await run.untilSaid('HelmRelease')

  // HelmReleases, since the action has to watch all of those; a label selector would spare it any other kind.
  const releases = Array.from({length: BUSY_CROWD}, (_, index) => bystander(index)[1])
  const startedAt = performance.now()
  let sent = 0
  const ticker = setInterval(() => {
    for (const due = ((performance.now() - startedAt) / 1000) * EVENTS_A_SECOND; sent < due; sent++) {
      const release = releases[sent % releases.length]
      void backend.apply({...release, status: {...release.status, lastHandledReconcileAt: String(sent)}})
    }
  }, 5)
  const noticed = await noticeTime(run, staged.decide, lengthMs).finally(() => clearInterval(ticker))
  const rate = sent / ((performance.now() - startedAt) / 1000)
  const {samples} = await usageOf(run)
  await backend.stop()

  const [first, last] = [samples[1], samples.at(-1)!]
  const cores = (last.cpuMs - first.cpuMs) / (last.at - first.at)
  const heap = `${(first.heap / 1e6).toFixed(1)} MB early, ${(last.heap / 1e6).toFixed(1)} MB at the end`
  const work = `${Math.round(rate).toLocaleString('en')} unrelated events a second for ${minutes} minutes (embedded server)`
  return [
    {work, measured: `${cores.toFixed(2)} of a core`, target: 'under 0.5', met: cores < 0.5},
    {work: 'Its heap after collection', measured: heap, target: 'flat', met: last.heap - first.heap < FLAT_HEAP_BYTES},
    {work: 'From its deciding write to exit', measured: ms(noticed), target: 'at most 250 ms', met: noticed <= 250}
  ]
}
