import {LASTING_FAULTS} from './lasting.js'
import {PASSING_FAULTS} from './passing.js'

/** An ordeal that is added here runs on both back ends, unless it reaches no server. The longest start first. */
export const ORDEALS = [...LASTING_FAULTS, ...PASSING_FAULTS]
