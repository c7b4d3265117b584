import {tellOnRealServers} from '../lab/scenario/world.js'
import {STORIES} from './stories/index.js'
import {PUBLISHING} from './stories/releases.js'

tellOnRealServers('on two real API servers', [...STORIES, PUBLISHING])
