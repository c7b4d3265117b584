import {tellOnEmbedded} from '../lab/scenario/world.js'
import {EMBEDDED_ONLY} from './stories/embedded-only.js'
import {HEARTBEAT} from './stories/heartbeat.js'
import {STORIES} from './stories/index.js'
import {INSTALLS} from './stories/installs.js'
import {REPORTING} from './stories/reporting.js'

// A real cluster would add nothing to the heartbeat, the reports on GitHub or the installs.
tellOnEmbedded([HEARTBEAT, ...STORIES, ...REPORTING, ...INSTALLS, ...EMBEDDED_ONLY])
