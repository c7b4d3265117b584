import {testOnEmbedded} from '../lab/scenario/verify.js'
import {QUICK_SCENARIOS} from './cases/index.js'

testOnEmbedded(QUICK_SCENARIOS)
