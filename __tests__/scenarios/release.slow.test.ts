import {tellOnEmbedded} from '../lab/scenario/world.js'
import {RELEASES} from './release-tales.js'

tellOnEmbedded(RELEASES)
