import {afterAll, beforeAll} from '@jest/globals'
import {describeWithTools} from '../describe-with-tools.js'
import {CURRENT_FLUX} from '../kinds.js'
import {
  CONTROL_PLANE_TOOLS,
  START_TIMEOUT_MS,
  startControlPlane,
  type ControlPlaneOptions
} from '../real/control-plane.js'
import {RealBackend} from './real-backend.js'
import {customKindsOf, type Scenario} from './scenario.js'
import {testRun, verify} from './verify.js'

/** Starts a control plane before the tests of the enclosing `describe`, and stops it after them. */
export function sharedControlPlane(options: ControlPlaneOptions): () => RealBackend {
  let backend: RealBackend
  beforeAll(async () => {
    backend = new RealBackend(await startControlPlane(options))
  }, START_TIMEOUT_MS)
  afterAll(() => backend?.stop())
  return () => backend
}

/** Declares a test for each scenario. Those that need the same custom kinds share a control plane. */
export function testOnRealServers(scenarios: readonly Scenario[]): void {
  for (const cluster of new Set(scenarios.map(clusterOf))) {
    const group = scenarios.filter(scenario => clusterOf(scenario) === cluster)
    describeWithTools(CONTROL_PLANE_TOOLS, `on a real API server with ${cluster}`, () => {
      const backend = sharedControlPlane({crds: customKindsOf(group[0])})
      for (const scenario of group) testRun(scenario.title, () => verify(scenario, backend()))
    })
  }
}

export function needsUsualCluster({flux = CURRENT_FLUX, alone}: Scenario): boolean {
  return flux === CURRENT_FLUX && !alone
}

function clusterOf({flux = CURRENT_FLUX, alone}: Scenario): string {
  if (alone === 'Argo CD') return 'Argo CD alone'
  return `Flux ${flux} ${alone ? 'alone' : 'and every other kind'}`
}
