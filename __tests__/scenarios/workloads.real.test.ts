import {afterAll, beforeAll, test} from '@jest/globals'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {ALL_CUSTOM_KINDS} from '../lab/kinds.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS, startControlPlane} from '../lab/real/control-plane.js'
import {RealBackend} from '../lab/scenario/real-backend.js'
import {SCENARIO_TIMEOUT_MS} from '../lab/scenario/verify.js'
import {DIAGNOSIS_SCENARIOS, verifyDiagnosis} from './diagnosis-scenarios.js'
import {WORKLOAD_SCENARIOS} from './workloads-scenarios.js'

describeWithTools(CONTROL_PLANE_TOOLS, 'workloads and their diagnosis on a real API server', () => {
  let backend: RealBackend
  beforeAll(async () => {
    backend = new RealBackend(await startControlPlane({crds: ALL_CUSTOM_KINDS}))
  }, START_TIMEOUT_MS)
  afterAll(() => backend?.stop())

  for (const scenario of [...WORKLOAD_SCENARIOS, ...DIAGNOSIS_SCENARIOS]) {
    test.concurrent(scenario.title, () => verifyDiagnosis(scenario, backend), SCENARIO_TIMEOUT_MS)
  }
})
