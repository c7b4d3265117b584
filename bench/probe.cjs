// Loaded into the action for the runs that measure memory and CPU. Timed runs go without it.
const {writeFileSync} = require('node:fs')

const samples = []
const sample = () => {
  globalThis.gc()
  const {user, system} = process.cpuUsage()
  samples.push({at: performance.now(), heap: process.memoryUsage().heapUsed, cpuMs: (user + system) / 1000})
}
if (globalThis.gc) setInterval(sample, Number(process.env.PROBE_EVERY_MS)).unref()

process.on('exit', () => {
  writeFileSync(process.env.PROBE_FILE, JSON.stringify({peakBytes: process.resourceUsage().maxRSS * 1024, samples}))
})
