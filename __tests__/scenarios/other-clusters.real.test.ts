import {needsUsualCluster, testOnRealServers} from '../lab/scenario/real-suite.js'
import {SCENARIOS} from './cases/index.js'

// Those with an older Flux also stand for clusters that have nothing but Flux.
testOnRealServers(SCENARIOS.filter(each => !needsUsualCluster(each)).map(each => ({alone: 'Flux', ...each})))
