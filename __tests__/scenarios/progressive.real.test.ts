import {afterAll, beforeAll, test} from '@jest/globals'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {ALL_CUSTOM_KINDS, fluxKinds} from '../lab/kinds.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS, startControlPlane} from '../lab/real/control-plane.js'
import {RealBackend} from '../lab/scenario/real-backend.js'
import {SCENARIO_TIMEOUT_MS, verify} from '../lab/scenario/verify.js'
import {PROGRESSIVE_SCENARIOS, withoutProgressiveDelivery} from './progressive.js'

const CLUSTERS = [
  {title: 'with Argo Rollouts and Flagger', crds: ALL_CUSTOM_KINDS, scenarios: PROGRESSIVE_SCENARIOS},
  {title: 'with Flux alone', crds: fluxKinds(), scenarios: [withoutProgressiveDelivery]}
]

for (const {title, crds, scenarios} of CLUSTERS) {
  describeWithTools(CONTROL_PLANE_TOOLS, `a real API server ${title}`, () => {
    let backend: RealBackend
    beforeAll(async () => {
      backend = new RealBackend(await startControlPlane({crds}))
    }, START_TIMEOUT_MS)
    afterAll(() => backend?.stop())

    for (const scenario of scenarios) {
      test.concurrent(scenario.title, async () => void (await verify(scenario, backend)), SCENARIO_TIMEOUT_MS)
    }
  })
}
