import {needsUsualCluster, testOnRealServers} from '../lab/scenario/real-suite.js'
import {DEPLOYER_SCENARIOS} from './cases/index.js'

testOnRealServers(DEPLOYER_SCENARIOS.filter(needsUsualCluster))
