import {needsUsualCluster, testOnRealServers} from '../lab/scenario/real-suite.js'
import {WORKLOAD_SCENARIOS} from './cases/index.js'

testOnRealServers(WORKLOAD_SCENARIOS.filter(needsUsualCluster))
