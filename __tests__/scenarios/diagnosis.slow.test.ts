import {test} from '@jest/globals'
import {embeddedBackend} from '../lab/scenario/embedded-backend.js'
import {SCENARIO_TIMEOUT_MS} from '../lab/scenario/verify.js'
import {DIAGNOSIS_SCENARIOS, POD_LOG, verifyDiagnosis, verifyPodLog} from './diagnosis-scenarios.js'

function onEmbedded(title: string, body: (backend: Awaited<ReturnType<typeof embeddedBackend>>) => Promise<unknown>) {
  const run = async () => {
    const backend = await embeddedBackend()
    await body(backend).finally(backend.stop)
  }
  test.concurrent(title, run, SCENARIO_TIMEOUT_MS)
}

for (const scenario of DIAGNOSIS_SCENARIOS) onEmbedded(scenario.title, backend => verifyDiagnosis(scenario, backend))

onEmbedded("shows the end of a crashed container's log, in the Actions log only", backend =>
  verifyPodLog(backend, crashing => backend.cluster.api.setPodLog(crashing, POD_LOG, {previous: true}))
)
