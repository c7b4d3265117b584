// Loaded into the action for the runs that measure memory and CPU. Timed runs go without it.
const {writeFileSync} = require('node:fs')

function cpuMs() {
  const {user, system} = process.cpuUsage()
  return (user + system) / 1000
}

const samples = []
const sample = () => {
  globalThis.gc()
  samples.push({at: performance.now(), heap: process.memoryUsage().heapUsed, cpuMs: cpuMs()})
}
if (globalThis.gc) setInterval(sample, Number(process.env.PROBE_EVERY_MS)).unref()

process.on('exit', () => {
  const peakBytes = process.resourceUsage().maxRSS * 1024
  writeFileSync(process.env.PROBE_FILE, JSON.stringify({peakBytes, cpuMs: cpuMs(), samples}))
})
