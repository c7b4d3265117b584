import {FLAGGER_SCENARIOS} from './progressive-flagger.js'
import {PLUGIN_STEP_SCENARIOS} from './progressive-plugin-steps.js'
import {ROLLOUT_SCENARIOS} from './progressive-rollouts.js'

export {withoutProgressiveDelivery} from './progressive-rollouts.js'

/** For a cluster that has the CRDs of Flux, Argo Rollouts and Flagger. */
export const PROGRESSIVE_SCENARIOS = [...PLUGIN_STEP_SCENARIOS, ...ROLLOUT_SCENARIOS, ...FLAGGER_SCENARIOS]
