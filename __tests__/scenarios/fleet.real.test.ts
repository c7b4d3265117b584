import {tellOnRealServers} from '../lab/scenario/world.js'
import {LIVE_REPORTS} from './fleet-live-tales.js'
import {FLEETS} from './fleet-tales.js'
import {LEAKS} from './leaks-tales.js'
import {WORKLOAD_CLUSTERS} from './remote-tales.js'

tellOnRealServers('on two real API servers', [...FLEETS, ...LIVE_REPORTS, ...WORKLOAD_CLUSTERS, ...LEAKS])
