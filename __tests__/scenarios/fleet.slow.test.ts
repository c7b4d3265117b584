import {tellOnEmbedded} from '../lab/scenario/world.js'
import {LIVE_REPORTS, THOUSAND_WORKLOADS} from './fleet-live-tales.js'
import {FLEETS} from './fleet-tales.js'
import {LEAKS} from './leaks-tales.js'
import {WORKLOAD_CLUSTERS} from './remote-tales.js'

tellOnEmbedded([...FLEETS, ...LIVE_REPORTS, ...WORKLOAD_CLUSTERS, ...LEAKS, THOUSAND_WORKLOADS])
