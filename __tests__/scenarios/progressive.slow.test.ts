import {test} from '@jest/globals'
import {fluxKinds} from '../lab/kinds.js'
import {embeddedBackend} from '../lab/scenario/embedded-backend.js'
import {SCENARIO_TIMEOUT_MS, verify} from '../lab/scenario/verify.js'
import {PROGRESSIVE_SCENARIOS, withoutProgressiveDelivery} from './progressive.js'

for (const scenario of [...PROGRESSIVE_SCENARIOS, withoutProgressiveDelivery]) {
  test.concurrent(
    scenario.title,
    async () => {
      const backend = await embeddedBackend(scenario === withoutProgressiveDelivery ? {crds: fluxKinds()} : {})
      await verify(scenario, backend).finally(backend.stop)
    },
    SCENARIO_TIMEOUT_MS
  )
}
