import {testOnRealServers} from '../lab/scenario/real-suite.js'
import {SCENARIOS} from './cases/index.js'

testOnRealServers(SCENARIOS.filter(({flux, alone}) => !flux && !alone))
