#!/usr/bin/env node
import {exitWhenFlushed} from '../engine/process.js'
import {exitCodeOf} from '../model/verdict.js'
import {run} from './run.js'

// A process that runs out of work before it has a verdict must not pass.
process.exitCode = exitCodeOf('remote_error')
void run(process.argv.slice(2)).then(exitWhenFlushed)
