import {afterAll, beforeAll, test} from '@jest/globals'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {allCustomKinds, CURRENT_FLUX, fluxKinds} from '../lab/kinds.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS, startControlPlane} from '../lab/real/control-plane.js'
import {RealBackend} from '../lab/scenario/real-backend.js'
import {SCENARIO_TIMEOUT_MS, verify} from '../lab/scenario/verify.js'
import {scenariosByFlux} from './cases/index.js'

for (const [flux, scenarios] of scenariosByFlux()) {
  describeWithTools(CONTROL_PLANE_TOOLS, `on a real API server with the kinds of Flux ${flux}`, () => {
    let backend: RealBackend
    beforeAll(async () => {
      // The older ones also stand for clusters that have nothing but Flux.
      const crds = flux === CURRENT_FLUX ? allCustomKinds() : fluxKinds(flux)
      backend = new RealBackend(await startControlPlane({crds}))
    }, START_TIMEOUT_MS)
    afterAll(() => backend?.stop())

    for (const scenario of scenarios) {
      test.concurrent(scenario.title, async () => void (await verify(scenario, backend)), SCENARIO_TIMEOUT_MS)
    }
  })
}
