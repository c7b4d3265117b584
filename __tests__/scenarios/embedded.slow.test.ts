import {testOnEmbedded} from '../lab/scenario/verify.js'
import {QUICK_SCENARIOS, SCENARIOS} from './cases/index.js'

testOnEmbedded(SCENARIOS.filter(scenario => !QUICK_SCENARIOS.includes(scenario)))
