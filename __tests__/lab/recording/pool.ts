// Shares the replays among a process for each core. They are all computation, and take minutes on one.
import {fork, type ChildProcess} from 'node:child_process'
import {availableParallelism, constants, getPriority, setPriority} from 'node:os'
import {fileURLToPath} from 'node:url'
import {REPOSITORY_ROOT} from '../paths.js'
import type {Trial} from './trial.js'

const WORKER = fileURLToPath(new URL('worker.ts', import.meta.url))
const LOADER = new URL('loader.js', import.meta.url).href
// Nearly all that a replay allocates dies young.
const HEAP = ['--min-semi-space-size=32', '--max-semi-space-size=32']
// Each takes seconds to warm up.
const MOST_WORKERS = 4

export class ReplayPool {
  private readonly workers: ChildProcess[] = []
  private readonly idle: ChildProcess[] = []
  private readonly queue: ((worker: ChildProcess) => void)[] = []

  /** Replays the recording of the live scenario with that id. */
  async try(id: string): Promise<Trial> {
    const worker = await this.take()
    try {
      return await ask(worker, id)
    } finally {
      const next = this.queue.shift()
      if (next) next(worker)
      else this.idle.push(worker)
    }
  }

  stop(): void {
    this.queue.length = 0
    for (const worker of this.workers) worker.kill()
  }

  private async take(): Promise<ChildProcess> {
    if (this.idle.length === 0 && this.workers.length < Math.min(availableParallelism(), MOST_WORKERS)) {
      this.workers.push(startWorker())
      return this.workers.at(-1)!
    }
    return this.idle.pop() ?? new Promise(resolve => this.queue.push(resolve))
  }
}

function startWorker(): ChildProcess {
  const worker = fork(WORKER, {cwd: REPOSITORY_ROOT, execArgv: [...HEAP, '--import', LOADER]})
  // Their time is virtual, so they give way to the tests whose time is real.
  if (worker.pid) setPriority(worker.pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL))
  return worker
}

function ask(worker: ChildProcess, id: string): Promise<Trial> {
  return new Promise((resolve, reject) => {
    const died = () => reject(new Error(`The process that was to replay ${id} has ended`))
    if (!worker.connected) return died()
    worker.once('exit', died).once('message', ({trial, error}: {trial: Trial; error?: string}) => {
      worker.off('exit', died)
      if (error) reject(new Error(error))
      else resolve(trial)
    })
    worker.send(id)
  })
}
