import {REGISTRY_TOOLS} from '../lab/registry.js'
import {tellOnRealServers} from '../lab/scenario/world.js'
import {COMMAND_LINE} from './cli-tales.js'
import {THOUSAND_WORKLOADS} from './fleet-live-tales.js'
import {PUBLISHING, RELEASES} from './release-tales.js'

const TALES = [...RELEASES, ...PUBLISHING, ...COMMAND_LINE, THOUSAND_WORKLOADS]

tellOnRealServers('on real API servers and a real registry', TALES, REGISTRY_TOOLS)
