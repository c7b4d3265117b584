import {spawn, type ChildProcess} from 'node:child_process'
import type {Clock} from '../../model/clock.js'
import {textOf} from '../../model/decode.js'
import {formatDuration} from '../../model/words.js'
import {codeOf} from '../../net/error-code.js'

// Cloud CLIs take a few seconds. This still tells a hung plugin from a cluster that is unreachable for a minute.
export const PLUGIN_TIMEOUT_MS = 30_000
// A certificate chain with its key is under 20 KB.
const LARGEST_OUTPUT_BYTES = 1024 * 1024
const HAS_PROCESS_GROUPS = process.platform !== 'win32'

export interface Plugin {
  command: string
  args: string[]
  env: NodeJS.ProcessEnv
}

/** The plugin's standard output. A failure's message goes after the plugin's name, and holds none of its output. */
export function runPlugin({command, args, env}: Plugin, clock: Clock, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    let child: ChildProcess
    try {
      // In a group of its own it has no terminal to prompt on, and can be ended with all that it started.
      child = spawn(command, args, {env, stdio: ['ignore', 'pipe', 'ignore'], detached: HAS_PROCESS_GROUPS})
    } catch (error) {
      reject(notStarted(error))
      return
    }
    const finish = (outcome: string | Error): void => {
      cancelTimer()
      signal.removeEventListener('abort', onAbort)
      if (typeof outcome === 'string') resolve(outcome)
      else reject(outcome)
    }
    const stop = (problem: string): void => {
      kill(child)
      finish(new Error(problem))
    }
    const onAbort = (): void => stop('was stopped.')
    const cancelTimer = clock.after(PLUGIN_TIMEOUT_MS, () =>
      stop(
        `did not finish in ${formatDuration(PLUGIN_TIMEOUT_MS)}. If it waits for a login, log in in an earlier step.`
      )
    )
    signal.addEventListener('abort', onAbort)

    const chunks: Buffer[] = []
    let size = 0
    child.stdout?.on('data', (chunk: Buffer) => {
      chunks.push(chunk)
      size += chunk.length
      if (size > LARGEST_OUTPUT_BYTES) stop('printed far more than an ExecCredential.')
    })
    child.on('error', error => finish(notStarted(error)))
    child.on('close', (code, killedBy) => {
      const ending = killedBy ? `was ended by ${killedBy}` : `failed with exit code ${code ?? ''}`
      const advice = 'Its output may hold secrets and is not shown: run `kubectl version` in an earlier step to see it.'
      finish(code === 0 ? textOf(Buffer.concat(chunks)) : new Error(`${ending}. ${advice}`))
    })
  })
}

function notStarted(error: unknown): Error {
  const code = codeOf(error)
  if (code === 'ENOENT') return new Error('was not found. Install it in an earlier step, on the PATH.')
  return new Error(`could not be started (${code}). Check that it is an executable file.`)
}

function kill(child: ChildProcess): void {
  child.stdout?.destroy()
  try {
    if (HAS_PROCESS_GROUPS && child.pid) process.kill(-child.pid, 'SIGKILL')
    else child.kill()
  } catch {
    // It has ended by itself.
  }
}
