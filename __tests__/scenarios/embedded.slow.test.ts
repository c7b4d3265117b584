import {testOnEmbedded} from '../lab/scenario/verify.js'
import {OTHER_SCENARIOS} from './cases/index.js'

testOnEmbedded(OTHER_SCENARIOS)
