#!/usr/bin/env node
import {exitWhenFlushed} from '../engine/process.js'
import {run} from './run.js'

await exitWhenFlushed(await run(process.argv.slice(2)))
