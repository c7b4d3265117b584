import {testOnRealServers} from '../lab/scenario/real-suite.js'
import {SCENARIOS} from './cases/index.js'

// Those with an older Flux also stand for clusters that have nothing but Flux.
testOnRealServers(SCENARIOS.filter(({flux, alone}) => flux || alone).map(each => ({alone: 'Flux', ...each})))
