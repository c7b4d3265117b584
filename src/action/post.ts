import {exitWhenFlushed} from '../engine/process.js'
import {settle} from './settle.js'

void settle().then(() => exitWhenFlushed(0))
