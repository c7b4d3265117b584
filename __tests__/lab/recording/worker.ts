// One process of pool.ts.
import {named} from '../../scenarios/live/index.js'
import {readRecording} from './recording.js'
import {tryRecording} from './trial.js'

// Each read that is still loading throws, and collecting those stacks takes a fifth of the time.
Error.stackTraceLimit = 0

process.on('message', async (id: string) => {
  try {
    process.send!({trial: await tryRecording(readRecording(id), named(id))})
  } catch (error) {
    process.send!({error: `${id}: ${(error as Error).message}`})
  }
})
