import {spawn, type ChildProcess} from 'node:child_process'
import {randomInt} from 'node:crypto'
import {once} from 'node:events'
import {createServer} from 'node:net'

export interface ProcessOptions {
  env?: NodeJS.ProcessEnv
  cwd?: string
  input?: string
  /** Told of each piece of output as it comes. */
  onOutput?: (text: string) => void
}

export interface Finished {
  /** Null when a signal ended it. */
  exitCode: number | null
  stdout: string
  stderr: string
}

export interface Running {
  pid: number | undefined
  /** Both streams so far, in the order they arrived. */
  output(): string
  hasEnded(): boolean
  finished: Promise<Finished>
  signal(name: NodeJS.Signals): void
  kill(): Promise<void>
}

const alive = new Set<ChildProcess>()
// Before their folders are removed.
process.prependListener('exit', () => alive.forEach(child => child.kill('SIGKILL')))

export function startProcess(program: string, args: readonly string[], options: ProcessOptions = {}): Running {
  const child = spawn(program, args, {env: options.env, cwd: options.cwd})
  alive.add(child)
  const text = {stdout: '', stderr: '', both: ''}
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', chunk => {
      text[stream] += chunk
      text.both += chunk
      options.onOutput?.(chunk)
    })
  }
  // A program may exit without reading its input.
  child.stdin.on('error', () => {}).end(options.input)
  child.on('error', error => (text.both += text.stderr = error.message))
  const finished = new Promise<Finished>(resolve =>
    child.on('close', exitCode => {
      alive.delete(child)
      resolve({exitCode, stdout: text.stdout, stderr: text.stderr})
    })
  )
  return {
    pid: child.pid,
    output: () => text.both,
    hasEnded: () => !alive.has(child),
    finished,
    signal: name => void child.kill(name),
    async kill() {
      child.kill('SIGKILL')
      await finished
    }
  }
}

/** Resolves with what the program printed, and rejects when it fails. */
export async function runProcess(program: string, args: readonly string[], options?: ProcessOptions): Promise<string> {
  const {exitCode, stdout, stderr} = await startProcess(program, args, options).finished
  if (exitCode !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${exitCode}: ${stderr || stdout}`)
  return stdout
}

// Below the ports that the system hands out, which a test in another process might get before ours is bound.
const PORTS = [11_000, 30_000] as const

/** Distinct loopback ports that were free a moment ago. */
export async function freePorts(count: number): Promise<number[]> {
  const ports = new Set<number>()
  while (ports.size < count) {
    const port = randomInt(...PORTS)
    if (await isFree(port)) ports.add(port)
  }
  return [...ports]
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer()
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening')
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return false
    throw error
  }
  await once(server.close(), 'close')
  return true
}
